import type { CheckRequest } from '../../gates/check.ts';
import { glanceAt } from '../../gates/look/glance.ts';
import { reportFiles } from '../../gates/report-files.ts';
import { findRepo } from '../../git/repo.ts';

export type CheckOptions = Omit<CheckRequest, 'names'> & { json?: boolean };

export async function runCheck(names: string[], options: CheckOptions): Promise<void> {
  const repo = findRepo();
  const glance = glanceAt(repo, reportFiles(repo.root, options.report));
  // Loaded only now, while git works.
  const [{ check }, { openView }] = await Promise.all([import('../../gates/check.ts'), import('../view/open.ts')]);
  process.exitCode = (await check(glance, { ...options, names }, await openView(options))).exit;
}
