import { posix } from 'node:path';
import type { Change } from './change.ts';
import { isCode } from './paths.ts';

/** Where the product's files went, by where they were. */
export type Moves = Map<string, string>;

/** The path that imports know a file by. */
export const moduleOf = (path: string): string =>
  path.replace(/(?<=[^/.])\.\w+$/, '').replace(/\/(?:index|__init__|mod)$/, '');

/**
 * Git's renames, and files that were rewritten as they moved. A wrong guess excuses nothing: whatever stands in for a
 * deleted file must pass the old tests, as it would have to under the old name.
 */
export function movesIn(changes: Change[], isWork: (path: string) => boolean): Moves {
  const work = changes.filter(({ path, from = path }) => isWork(path) && isWork(from));
  const moves: Moves = new Map(work.flatMap(({ path, from }) => (from === undefined ? [] : [[from, path]])));
  const code = (wanted: Change['kind']) =>
    work.filter(({ kind, path }) => kind === wanted && isCode(path)).map(({ path }) => path);

  for (const likeness of [moduleOf, (path: string) => posix.basename(path), (path: string) => posix.extname(path)]) {
    const taken = new Set([...moves].flat());
    const alone = (paths: string[]) => {
      const found = new Map<string, string | undefined>();
      for (const path of paths.filter((each) => !taken.has(each)))
        found.set(likeness(path), found.has(likeness(path)) ? undefined : path);
      return found;
    };
    const came = alone(code('added'));
    for (const [key, from] of alone(code('deleted'))) if (from && came.get(key)) moves.set(from, came.get(key)!);
  }

  // A file that takes over the old name is what the product now imports, so the tests may not turn away from it.
  const arrivals = new Set(work.filter(({ kind }) => /added|renamed/.test(kind)).map(({ path }) => moduleOf(path)));
  return new Map([...moves].filter(([from, to]) => moduleOf(from) === moduleOf(to) || !arrivals.has(moduleOf(from))));
}
