import { mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, isAbsolute, join } from 'node:path';
import type { Repo } from '../git/repo.ts';
import { slug } from '../record/record.ts';
import { digest } from '../text/digest.ts';

export interface Places {
  /** All of proofrun's cache. It is outside the repository, so that no tool finds the user's files by walking upward. */
  cache: string;
  /** This repository's workspaces. */
  pool: string;
  /** Downloads that this repository's setups share. */
  store: string;
  /** Work that no commit could hold, a folder for each run. */
  attic: string;
}

export function cacheFolder(): string {
  const { XDG_CACHE_HOME = '' } = process.env;
  const wanted = join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache'), 'proofrun');
  mkdirSync(wanted, { recursive: true, mode: 0o700 });
  return realpathSync(wanted);
}

/** A gate's `lock` names something on the machine, such as a board, so it holds across repositories. */
export function gateLock(name: string): string {
  return join(cacheFolder(), 'locks', slug(name));
}

export function placesOf(repo: Repo): Places {
  const cache = cacheFolder();
  const name = slug(basename(repo.gitDir.replace(/\/\.git$/, '')).toLowerCase()).replace(/\+.*/, '');
  const home = join(cache, `${name}-${digest(repo.gitDir).slice(0, 10)}`);
  return { cache, pool: join(home, 'pool'), store: join(home, 'store'), attic: join(home, 'attic') };
}
