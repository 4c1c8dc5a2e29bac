import { posix } from 'node:path';
import type Picomatch from 'picomatch';

type Test = (path: string) => boolean;

const SPECIAL = /[*?[\]{}()\\]/;

/**
 * Paths are relative to the repository's root. A glob that matches a folder covers what is in it.
 * A leading `!` excludes, wherever it stands in the list.
 */
export function matcher(globs: string[]): Test {
  const included = globs.filter((glob) => !isExclusion(glob)).map(compile);
  const excluded = globs.filter(isExclusion).map((glob) => compile(glob.slice(1)));
  return (path) => included.some((test) => test(path)) && !excluded.some((test) => test(path));
}

export function isExclusion(glob: string): boolean {
  return glob.startsWith('!');
}

/** A glob for this path, even if its name starts with `!`. */
export function literally(path: string): string {
  return isExclusion(path) ? `./${path}` : path;
}

/** How to find a glob's matches without reading every folder. */
export function reach(glob: string): { start: string; mayHold: Test } {
  const { literal } = tidy(glob);
  const segments = literal.split('/');
  const first = segments.findIndex((segment) => SPECIAL.test(segment));
  if (first < 0) return { start: literal, mayHold: () => true };
  const base = segments.slice(0, first).join('/');
  // Brackets of any kind may hold a slash, so from the first of them or `**` on, any folder may hold a match.
  const open = segments.findIndex((segment) => /\*\*|[{([\\]/.test(segment));
  const fixed = open < 0 ? segments : segments.slice(0, open);
  const tests = fixed.map((segment) => compile(segment));
  const mayHold = (folder: string) =>
    folder === base || folder.split('/').every((name, depth) => tests[depth]?.(name) ?? true);
  return { start: base, mayHold };
}

/** As a `literal` path, `./src/`, `/src` and `src/**` are all `src`, and the root is the empty string. */
function tidy(glob: string): { pattern: string; literal: string } {
  const rooted = posix.normalize(`/${glob}`).replace(/\/$/, '');
  return { pattern: rooted.slice(1), literal: rooted.replace(/(\/\*\*)+$/, '').slice(1) };
}

function compile(glob: string): Test {
  const { pattern, literal } = tidy(glob);
  const inside = literal && `${literal}/`;
  const asWritten = (path: string) => path === literal || path.startsWith(inside);
  if (!SPECIAL.test(literal)) return asWritten;
  // Most globs are plain folders, and never pay for loading this.
  const picomatch = require('picomatch') as typeof Picomatch;
  // The `s` flag is for a newline in a name.
  const matches = picomatch([pattern, `${pattern}/**`], { dot: true, flags: 's', nonegate: true });
  // Taken as written too, since folders such as `app/[id]` and `app/(shop)` are common.
  return (path) => asWritten(path) || matches(path);
}
