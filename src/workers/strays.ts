import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { printable } from '../text/format.ts';

/** `src/a.ts:12`, `src/a.ts(12,3)` or Python's `"src/a.py", line 12`. */
const CITATION =
  /(?:^|[\s("']|file:\/\/)((?:\.{0,2}\/)?(?:[\w.@+-]{1,255}\/){1,40}[\w.@+-]{1,255}\.[a-z]{1,4})(?::\d|\(\d|", line \d)/gm;
/** Toolchains cite their own sources by the paths they were built from. */
const TOOLCHAIN = /^\/rustc\/|^library\/|^internal\/|node_modules\/|site-packages\//;

export interface Surroundings {
  workspace: string;
  /** Folders that a check has no business citing: the user's checkout and other workspaces. */
  elsewhere: string[];
  files: () => Promise<string[]>;
}

/** The files that a failure cites although they are outside the workspace or do not exist. */
export async function strayCitations(output: string, { workspace, elsewhere, files }: Surroundings): Promise<string[]> {
  const cited = new Set([...printable(output).matchAll(CITATION)].map((match) => match[1]!));
  const strays = [...cited].filter((path) => {
    if (TOOLCHAIN.test(path)) return false;
    if (!isAbsolute(path)) return !existsSync(join(workspace, path));
    const foreign = !path.startsWith(`${workspace}/`) && elsewhere.some((folder) => path.startsWith(`${folder}/`));
    return foreign || !existsSync(path);
  });
  if (strays.every((path) => isAbsolute(path))) return strays;
  // A command that changed folder cites paths from there.
  const known = await files();
  const isKnown = (path: string) => known.some((file) => file.endsWith(`/${path.replace(/^(\.{1,2}\/)+/, '')}`));
  return strays.filter((path) => isAbsolute(path) || !isKnown(path));
}
