import { parseConfig } from '../config/parse.ts';
import type { Config } from '../config/schema.ts';
import { draftConfig } from './detect/draft.ts';
import { folderAt } from './detect/toolchain.ts';

export const CONFIG_FILE = 'proofrun.toml';

/** The repository's own file, or else what `init` would write. */
export function loadConfig(root: string): Config {
  const folder = folderAt(root);
  return parseConfig(folder.read(CONFIG_FILE) ?? draftConfig(folder), CONFIG_FILE);
}
