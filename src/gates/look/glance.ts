import { closeSync, fstatSync, openSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fields, git, gitResult } from '../../git/git.ts';
import type { Repo } from '../../git/repo.ts';
import { statusOf } from './disk.ts';

/** Two questions put to git, which answers them while the rest of proofrun loads. */
export interface Glance {
  repo: Repo;
  /** This working tree's private git directory, which holds the stat index. */
  home: string;
  saved: Buffer | undefined;
  /** Which files of `saved` may have changed. Undefined if git could not tell. */
  suspects: Promise<string[] | undefined>;
  /** Every file that is tracked or not ignored, as `ls-files -t -z` prints it. */
  listing: Promise<Buffer>;
  /** Paths in the working tree that are proofrun's own. */
  ours: string[];
}

/** Whatever the user has set, any change of status counts. */
const STRICT = ['core.trustCtime=true', 'core.checkStat=default', 'core.fileMode=true', 'core.preloadIndex=true'];

export function glanceAt(repo: Repo, ours: string[]): Glance {
  const home = join(repo.gitDir, 'proofrun', 'trees', String(statSync(repo.root).ino));
  const excludes = ours.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
  const args = ['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard', ...excludes];
  const listing = gitResult(args, { cwd: repo.root }).then(({ stdout }) => stdout);
  // It is awaited later, or never if the command is refused first.
  listing.catch(() => {});
  // Started last, since its threads take every core and would hold up the next spawn.
  return { repo, home, listing, ours, ...detectChanges(repo.root, home) };
}

/** Git compares the status of many files several times faster than Node can. It is asked for nothing else. */
export function detectChanges(root: string, home: string): Pick<Glance, 'saved' | 'suspects'> {
  const index = join(home, 'index');
  if (!statusOf(index)) return { saved: undefined, suspects: Promise.resolve(undefined) };
  // Held open, so that its inode cannot pass to a file that another `check` puts in its place.
  const fd = openSync(index, 'r');
  const env = { GIT_DIR: home, GIT_WORK_TREE: root, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const args = [...STRICT.flatMap((setting) => ['-c', setting]), 'diff-files', '--name-only', '-z'];
  const suspects = git(args, { cwd: root, env, encoding: 'latin1' })
    .then((output) => (statusOf(index)?.ino === fstatSync(fd, { bigint: true }).ino ? fields(output) : undefined))
    .catch(() => undefined)
    .finally(() => closeSync(fd));
  return { saved: readFileSync(fd), suspects };
}
