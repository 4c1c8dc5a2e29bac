// The page's side of the API: what it reads, how it hears of news, and how it acts.
import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../text/refusal.ts';
import type { Seed } from '../model.ts';

export const seed = JSON.parse(document.getElementById('seed')!.textContent) as Seed;
export const isBoard = 'board' in seed;
export const mayAct = 'board' in seed && seed.board.readOnly === null;

type Query = Record<string, string | number | string[] | undefined>;

export function address(path: string, query: Query = {}): string {
  const token = new URLSearchParams(location.search).get('token') ?? '';
  const pairs = Object.entries<Query[string]>({ ...query, token }).flatMap(([name, values = []]) =>
    [values].flat().map((value) => [name, String(value)]),
  );
  return `/api/${path}?${new URLSearchParams(pairs)}`;
}

export async function request(url: string, init?: RequestInit): Promise<string> {
  const response = await fetch(url, init).catch(() => {
    throw new Error('The board cannot be reached.');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

const news = new EventTarget();

/** Listens for the server's word that something has changed. False while the board cannot be heard. */
export function useConnection(): boolean {
  const [connected, setConnected] = useState(true);
  useEffect(() => {
    let source: EventSource | undefined;
    const listen = () => {
      source?.close();
      // A browser allows six connections to one host, so tabs in the background must let go of theirs.
      if (document.hidden) return;
      source = new EventSource(address('events'));
      source.addEventListener('error', () => setConnected(false));
      source.addEventListener('message', () => {
        setConnected(true);
        news.dispatchEvent(new Event('news'));
      });
    };
    listen();
    document.addEventListener('visibilitychange', listen);
  }, []);
  return connected;
}

export interface Loaded<T> {
  data?: T | undefined;
  error?: string | undefined;
}

/** A large view is drawn less often, which leaves the page free for its reader: 500 steps about once a second. */
const CHARACTERS_A_MS = 500;

/** What is at `url`, kept fresh if `live`. It is never what was at an earlier `url`. */
export function useData<T>(url: string | undefined, live = true): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { url?: string }>({});
  useEffect(() => {
    if (url === undefined) return;
    let [busy, stale, gone, last] = [false, false, false, ''];
    const load = async () => {
      stale = true;
      if (busy) return;
      busy = true;
      while (stale && !gone) {
        stale = false;
        const start = performance.now();
        try {
          const text = await request(url);
          if (!gone && text !== last) setState({ url, data: JSON.parse(text) as T });
          last = text;
        } catch (error) {
          last = '';
          if (!gone) setState((old) => ({ ...(old.url === url && old), url, error: messageOf(error) }));
        }
        // Resting as long as the answer took leaves the server free for other views.
        const rest = Math.max(performance.now() - start, last.length / CHARACTERS_A_MS);
        await new Promise((rested) => setTimeout(rested, rest));
      }
      busy = false;
    };
    const refresh = () => void load();
    refresh();
    if (live) news.addEventListener('news', refresh);
    return () => {
      gone = true;
      news.removeEventListener('news', refresh);
    };
  }, [url, live]);
  return state.url === url ? state : {};
}
