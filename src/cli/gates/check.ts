import type { CheckRequest } from '../../gates/check.ts';
import { glance } from '../../gates/look/glance.ts';

export type CheckOptions = Omit<CheckRequest, 'names'> & { json?: boolean };

export async function runCheck(names: string[], options: CheckOptions): Promise<void> {
  const asked = glance();
  // Loaded only now, while git works.
  const [{ check }, { openView }] = await Promise.all([import('../../gates/check.ts'), import('../view/open.ts')]);
  process.exitCode = (await check(asked, { ...options, names }, await openView(options))).exit;
}
