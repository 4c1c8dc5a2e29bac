import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { CheckRequest } from '../../gates/check.ts';
import { glanceAt } from '../../gates/look/glance.ts';
import { findRepo } from '../../git/repo.ts';

export type CheckOptions = Omit<CheckRequest, 'names'> & { json?: boolean };

export async function runCheck(names: string[], options: CheckOptions): Promise<void> {
  const repo = findRepo();
  const glance = glanceAt(repo, reportFiles(repo.root, options.report));
  // Loaded only now, while git works.
  const [{ check }, { openView }] = await Promise.all([import('../../gates/check.ts'), import('../view/open.ts')]);
  process.exitCode = (await check(glance, { ...options, names }, await openView(options))).exit;
}

/** A report inside the working tree changes with every run, and is no part of what is checked. */
function reportFiles(root: string, dir: string | undefined): string[] {
  if (dir === undefined) return [];
  const folder = existsSync(dir) ? realpathSync(dir) : resolve(dir);
  const files = ['report.json', 'report.md'].map((name) => relative(root, resolve(folder, name)));
  return files.filter((file) => !file.startsWith('../'));
}
