import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';

/** A report inside the working tree changes with every run, and is no part of what is checked. */
export function reportFiles(root: string, dir: string | undefined): string[] {
  if (dir === undefined) return [];
  const folder = existsSync(dir) ? realpathSync(dir) : resolve(dir);
  const files = ['report.json', 'report.md'].map((name) => relative(root, resolve(folder, name)));
  return files.filter((file) => !file.startsWith('../'));
}
