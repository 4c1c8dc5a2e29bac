import { reasonOf, show } from './postmortem.ts';

// Taken at import, so that a test which then installs fake timers still waits in real time.
const { setTimeout, clearTimeout } = globalThis;

/** With the default timeout, this stays under the 5 s after which jest and vitest give up on a test. */
const CAPTURE_MS = 1500;

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface WaitOptions {
  /** Default 3000. `Infinity` waits until `signal` aborts. */
  timeoutMs?: number | undefined;
  /** The pause between tries. Default 25. */
  intervalMs?: number | undefined;
  /** Describes the state after a timeout, usually with `postmortem`. Runs once, and only then. */
  capture?: (() => unknown) | undefined;
  /** Ends the wait with the signal's reason. */
  signal?: AbortSignal | undefined;
}

type Truthy<T> = Exclude<T, false | 0 | 0n | '' | null | undefined>;

/** Tries `predicate` until it gives a truthy value, and returns that value. A try that throws counts as "not yet". */
export async function waitFor<T>(predicate: () => T, options: WaitOptions = {}): Promise<Truthy<Awaited<T>>> {
  if (typeof predicate !== 'function') throw new TypeError(`waitFor needs a function, got ${show(predicate)}`);
  if (typeof options !== 'object') throw new TypeError(`waitFor takes { timeoutMs }, got ${show(options)}`);
  const { timeoutMs = 3000, intervalMs = 25, capture, signal } = options;
  for (const [name, ms] of Object.entries({ timeoutMs, intervalMs })) {
    if (typeof ms !== 'number' || !(ms >= 0))
      throw new RangeError(`${name} must be a number, 0 or more, got ${show(ms)}`);
  }
  signal?.throwIfAborted();

  let last = '';
  const value = await new Promise((resolve, reject) => {
    let over = false;
    let pause: ReturnType<typeof setTimeout> | undefined;
    const deadline = after(timeoutMs, () => end(() => resolve(undefined)));
    const abort = () => end(() => reject(signal?.reason));
    signal?.addEventListener('abort', abort);

    function end(settle: () => void) {
      over = true;
      clearTimeout(deadline);
      clearTimeout(pause);
      signal?.removeEventListener('abort', abort);
      settle();
    }

    async function attempt() {
      last ||= 'the first try never finished';
      try {
        const result = await predicate();
        if (result) return end(() => resolve(result));
        last = `the last try gave ${result === '' ? "''" : String(result)}`;
      } catch (error) {
        last = `the last try threw: ${reasonOf(error)}`;
      }
      if (!over) pause = after(intervalMs, () => void attempt());
    }
    void attempt();
  });
  if (value) return value as Truthy<Awaited<T>>;

  const headline = `timed out waiting after ${timeoutMs} ms (${last})`;
  throw new Error(capture ? `${headline}\n${await captured(capture)}` : headline);
}

async function captured(capture: () => unknown): Promise<string> {
  let limit: ReturnType<typeof setTimeout> | undefined;
  const hung = new Promise((resolve) => {
    limit = after(CAPTURE_MS, () => resolve(`<capture did not finish in ${CAPTURE_MS} ms>`));
  });
  try {
    return show(await Promise.race([capture(), hung]));
  } catch (error) {
    return `<capture failed: ${reasonOf(error)}>`;
  } finally {
    clearTimeout(limit);
  }
}

function after(ms: number, action: () => void) {
  return setTimeout(action, Math.min(ms, LONGEST_TIMER_MS));
}
