import { fields } from './git.ts';
import type { Objects } from './objects.ts';

export interface CheckoutState {
  /** Changed or untracked, relative to the root. */
  uncommitted: string[];
  /** A folder that is ignored as a whole stands for everything in it. */
  ignored: string[];
}

/** What the user's working tree has that HEAD does not. Only reads. */
export async function checkoutState(objects: Objects): Promise<CheckoutState> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--ignored=matching'];
  const state: CheckoutState = { uncommitted: [], ignored: [] };
  for (const line of fields(await objects.git(args))) {
    state[line.startsWith('!!') ? 'ignored' : 'uncommitted'].push(line.slice(3).replace(/\/$/, ''));
  }
  return state;
}

/** The files that are neither in the index nor in HEAD, ignored or not, that match the globs. */
export async function untrackedMatching(objects: Objects, globs: string[]): Promise<string[]> {
  if (globs.length === 0) return [];
  const pathspecs = globs.map((glob) => (glob.startsWith('!') ? `:(glob,exclude)${glob.slice(1)}` : `:(glob)${glob}`));
  return fields(await objects.git(['ls-files', '-z', '--others', '--with-tree=HEAD', '--', ...pathspecs]));
}
