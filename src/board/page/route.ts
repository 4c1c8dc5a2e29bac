// Every view has an address after the `#`, which works in a saved file too.
import { useEffect, useState } from 'preact/hooks';

export function href(...parts: string[]): string {
  return `#/${parts.map((part) => encodeURIComponent(part.toWellFormed())).join('/')}`;
}

export const stepHref = (run: string, step: string): string => href('runs', run, 'steps', step);

export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  const parts = hash.split('/').slice(1).filter(Boolean);
  try {
    return parts.map(decodeURIComponent);
  } catch {
    // A link that was cut short names nothing, and the view says so.
    return parts;
  }
}

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · proofrun`), [title]);
}
