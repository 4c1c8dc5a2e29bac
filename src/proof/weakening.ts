import { countAssertions, countGoTests, isGutted } from '../conventions/assertions.ts';
import { isCode } from '../conventions/paths.ts';
import { count } from '../text/format.ts';
import { abridge } from '../text/refusal.ts';
import { isAllowed } from './allowance.ts';
import type { Hearing, Pair } from './hearing.ts';

/** Tests that still pass, and are counted as before, but whose text shows that they ask less. */
export async function weakening(hearing: Hearing, pairs: Pair[]): Promise<{ losses: string[]; notes: string[] }> {
  const { restore, addedTests } = await hearing.guardPlan();
  const edited = restore.filter(({ what, path }) => what === 'test' && isCode(path));
  if (edited.length === 0) return { losses: [], notes: [] };
  const files = await Promise.all(
    [...edited.map(({ path }) => path), ...addedTests.filter(isCode)].map(async (path) => {
      const [before = '', after = ''] = await Promise.all([hearing.read('before', path), hearing.read('after', path)]);
      return { path, before, after };
    }),
  );
  const fall = (measure: (text: string) => number) =>
    files.reduce((sum, { before, after }) => sum + measure(before) - measure(after), 0);

  const goTests = pairs.some(({ after }) => after.census?.byPackage) ? fall(countGoTests) : 0;
  if (goTests > 0) return { losses: [`${count(goTests, 'Go test')} vanished or turned to skips.`], notes: [] };
  const assertions = fall(countAssertions);
  if (assertions <= 0) return { losses: [], notes: [] };

  const allowed = new Set(edited.filter(isAllowed(hearing)).map(({ path }) => path));
  const gutted = files
    .filter(({ path, before, after }) => !allowed.has(path) && after !== '' && isGutted(before, after))
    .map(({ path }) => path);
  return gutted.length > 0
    ? { losses: [`Assertions were taken out of ${abridge(gutted)}, with nothing in their place.`], notes: [] }
    : { losses: [], notes: [`The tests that it changes have ${count(assertions, 'assertion')} fewer.`] };
}
