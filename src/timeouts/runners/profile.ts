import { relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { UNLIMITED, type Spot, type Timeout } from '../reading.ts';
import { External, Fields, isOpaque, member, numberOf, type Value } from '../syntax/values.ts';

export type Runner = 'node:test' | 'vitest' | 'jest' | 'mocha' | 'playwright';

/** What a runner's configuration, or one of its projects, gives the files that it runs. */
export interface Profile {
  /** The project's name; '' when there are no projects. */
  name: string;
  test: Timeout;
  hook: Timeout;
  /** Undefined when it cannot be told. */
  runs: (path: string) => boolean | undefined;
  /** Run before each test file. Undefined stands for one that cannot be found. */
  setupFiles?: (string | undefined)[];
  fakeTimers?: boolean;
  /** The default timeout of `expect.poll`, where the configuration sets one. */
  poll?: Value;
}

export const UNRESOLVED: Timeout = { ms: undefined, from: 'configuration', source: "the runner's configuration" };

export function byDefault(runner: Runner, ms: number): Timeout {
  return { ms, from: 'default', source: `${runner}'s default` };
}

/** In every runner that accepts it, 0 switches the timeout off. */
export function timeoutOf(value: Value, from: Timeout['from'], source: string, at?: Spot): Timeout {
  const ms = numberOf(value);
  return { ms: ms === undefined ? ms : ms <= 0 ? UNLIMITED : Math.min(ms, UNLIMITED), from, source, at };
}

export function configured(options: Value, key: string, read = (value: Value) => value): Timeout | undefined {
  const value = member(options, key);
  if (value === undefined) return undefined;
  const at = options instanceof Fields ? options.known.get(key)?.at?.() : undefined;
  return timeoutOf(read(value), 'configuration', key, at);
}

export function listOf(value: Value): Value[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

export function folderOf(value: Value, base: string | undefined): string | undefined {
  if (value === undefined || base === undefined) return base;
  return typeof value === 'string' ? resolve(base, value) : undefined;
}

/** Whether any of the patterns matches; undefined when one that cannot be resolved might. */
export function anyOf(patterns: Value, matches: (pattern: string | RegExp) => boolean): boolean | undefined {
  const list = listOf(patterns);
  if (list.some((item) => (typeof item === 'string' || item instanceof RegExp) && matches(item))) return true;
  // The runner's own exclusions, as in `...configDefaults.exclude`, name no test.
  const harmless = (item: Value) => item instanceof External && /exclude$/i.test(item.path.at(-1) ?? '');
  return list.some((item) => isOpaque(item) && !harmless(item)) ? undefined : false;
}

export function allOf(...answers: (boolean | undefined)[]): boolean | undefined {
  return answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
}

export function not(answer: boolean | undefined): boolean | undefined {
  return answer === undefined ? undefined : !answer;
}

export function within(path: string, folder: string | undefined): boolean | undefined {
  return folder === undefined ? undefined : !relative(folder, path).startsWith('../');
}

const matchers = new Map<string, picomatch.Matcher>();

export function globMatches(glob: string, path: string): boolean {
  if (!matchers.has(glob)) matchers.set(glob, glob ? picomatch(glob, { dot: true }) : picomatch('.'));
  return matchers.get(glob)!(path);
}

/** Whether a list of globs, where `!` takes files out again, selects a file. No list selects every file. */
export function selects(globs: Value, matches: (glob: string) => boolean): boolean | undefined {
  if (globs === undefined) return true;
  const negated = (glob: Value): glob is string => typeof glob === 'string' && glob.startsWith('!');
  const list = listOf(globs);
  if (list.some((glob) => negated(glob) && matches(glob.slice(1)))) return false;
  return anyOf(
    list.filter((glob) => !negated(glob)),
    (glob) => matches(String(glob)),
  );
}
