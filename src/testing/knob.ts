const MILLISECONDS = /^\d+(\.\d+)?(e\d)?$/i;

const warned = new Set<string>();

/**
 * A wall-clock constant that tests can shorten through the environment variable `name`, in milliseconds.
 * The variable is read on every call, so the order of imports does not matter.
 */
export function knob(name: string, defaultMs: number): () => number {
  return () => {
    const text = process.env[name]?.trim();
    if (!text) return defaultMs;
    if (MILLISECONDS.test(text) && Number.isFinite(Number(text))) return Number(text);
    const setting = `${name}=${JSON.stringify(text)}`;
    if (!warned.has(setting)) {
      warned.add(setting);
      console.warn(`warning: ignoring ${setting}: expected milliseconds, 0 or more. Using ${defaultMs}.`);
    }
    return defaultMs;
  };
}
