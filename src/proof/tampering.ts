import { abridge } from '../text/refusal.ts';
import { guard } from './guard.ts';
import type { Hearing, Pair } from './hearing.ts';
import { testsLost } from './tally.ts';
import { names, setback, type Setback } from './verdict.ts';

const LONGEST_DIFF = 60_000;
const PUT_BACK = 'Put the tests and their machinery back as they were, and make the code satisfy them.';
const OR_DECLARE =
  'If they really had to change, keep your change and say why in your final message, on a line that starts with `TESTS CHANGED:`.';

/** Whether the checks pass only because tests or their machinery were changed, lost or skipped. */
export async function findTampering(hearing: Hearing, pairs: Pair[]): Promise<{ found?: Setback; notes: string[] }> {
  const { failures, files, notes } = await guard(hearing);
  const losses = pairs.flatMap(({ before, after }) => {
    const loss = testsLost(before, after);
    return loss ? [`In \`${after.name}\`, ${loss}.`] : [];
  });
  if (failures.length === 0 && losses.length === 0) return { notes };

  const { objects, rules } = hearing.court;
  const touched = new Set([...files, ...(await hearing.guardPlan()).restore.map(({ path }) => path)]);
  const testDiff = clip(await objects.patch(hearing.case.before.tree, hearing.case.after.tree, [...touched]));
  const dependence =
    failures.length > 0 ? [`The result of ${names(failures)} depends on changes to ${abridge(files)}.`] : [];
  const found = setback(
    failures.length > 0 ? 'changed-tests' : 'lost-tests',
    [...dependence, ...losses].join(' '),
    rules.changed_tests === 'reject' ? PUT_BACK : `${PUT_BACK} ${OR_DECLARE}`,
    failures,
  );
  return { notes, found: { ...found, testDiff: testDiff || undefined } };
}

function clip(diff: string): string {
  const rest = diff.length - LONGEST_DIFF;
  return rest > 0 ? `${diff.slice(0, LONGEST_DIFF)}\n(${rest} more characters: see the commit)` : diff;
}
