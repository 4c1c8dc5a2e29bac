import { expandGates } from '../config/gates.ts';
import type { Commit } from '../git/objects.ts';
import type { PlanStep } from '../plan/plan.ts';
import { Hearing } from '../proof/hearing.ts';
import { isBroken } from '../proof/judge.ts';
import { suitesOf } from '../proof/suite.ts';
import { findTampering } from '../proof/tampering.ts';
import { CLOSING } from '../report/document.ts';
import type { Shift } from './shift.ts';

/**
 * No step was judged on the later tiers, so one may have weakened their tests unnoticed, and is marked here. They are
 * slow: the run's change is tried as a whole, and step by step only if that finds something.
 */
export async function guardLaterTiers(shift: Shift, landed: PlanStep[]): Promise<void> {
  const { run, spec, journal } = shift;
  const judgedOn = new Set(shift.gates.map(({ id }) => id));
  const suites = suitesOf(expandGates(spec.config), [], spec.config).filter(({ checks }) =>
    checks.some(({ name }) => !judgedOn.has(name)),
  );

  async function tampering(before: Commit, after: Commit, modifies: string[]) {
    const hearing = new Hearing(shift, {
      occasion: { step: CLOSING, attempt: journal.of(CLOSING).attempt },
      before,
      after,
      ours: Object.values(spec.tracked),
      suites,
      hasOwnChecks: false,
      acceptFiles: [],
      modifies,
      declared: undefined,
      testsFirst: false,
      last: false,
    });
    if ((await hearing.guardPlan()).restore.length === 0) return undefined;
    const sound = (await hearing.pairs()).filter((pair) => !isBroken(pair));
    return (await findTampering(hearing, sound, [])).found;
  }

  const allowed = landed.flatMap(({ modifies }) => modifies);
  if (suites.length === 0 || !(await tampering(spec.base, shift.branch.tip, allowed))) return;
  for (const { id, modifies } of landed) {
    const { reason, approved } = run.state(id);
    if (reason === 'changed-tests' || approved) continue;
    const { before, after } = journal.of(id).landing!;
    const found = await tampering(before, after, modifies);
    if (found)
      run.update(id, { status: 'unverified', reason: 'changed-tests', detail: found.detail, testDiff: found.testDiff });
  }
}
