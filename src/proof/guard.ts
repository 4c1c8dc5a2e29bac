import { matcher } from '../config/globs.ts';
import type { Edit } from '../conventions/change.ts';
import { isInspection, type GuardPlan, type Restoration } from '../conventions/guard.ts';
import { abridge } from '../text/refusal.ts';
import type { Hearing, Pair } from './hearing.ts';
import { foundNothing, testsThat, worsening } from './tally.ts';
import { isGreen, type Tried } from './trials.ts';

export interface GuardFinding {
  /** The checks that hold only because of what was changed in `files`. */
  failures: Tried[];
  files: string[];
  notes: string[];
}

type Guarded = Pair & { guarded: Tried };

/** Would the checks still pass with the existing tests, and their own machinery, as they were? */
export async function guard(hearing: Hearing): Promise<GuardFinding> {
  const [plan, everyPair] = await Promise.all([hearing.guardPlan(), hearing.pairs()]);
  const pairs = everyPair.filter(({ after }) => !isInspection(after.command));
  const notes: string[] = [];
  const accuse = (guilty: Guarded[], files: string[]) => ({
    failures: guilty.map(({ guarded }) => guarded),
    files,
    notes,
  });

  const broken = await breaking(hearing, pairs, plan.restore);
  const newborn = broken.filter(hadNoSubject);
  for (const { after } of newborn) {
    notes.push(
      `\`${after.name}\` could not start before this change, which supplied it (${abridge(paths(plan.restore))}).`,
    );
  }

  const accused = broken.filter((pair) => !newborn.includes(pair));
  if (accused.length > 0) {
    const isNamed = matcher(hearing.case.modifies);
    const allowed = plan.restore.filter(({ path }) => isNamed(path));
    const rest = plan.restore.filter(({ path }) => !isNamed(path));
    const unexcused = allowed.length > 0 ? await breaking(hearing, accused, rest) : accused;
    if (unexcused.length > 0) return accuse(unexcused, paths(rest));
    // Being told to change a file is no licence to drop its failing tests.
    if (accused.some(droppedTests)) return accuse(accused.filter(droppedTests), paths(allowed));
    notes.push(
      `Allowed, since the plan names it: the checks pass only with the changes to ${abridge(paths(allowed))}.`,
    );
  }

  // A new test file can also make old tests pass, by patching what they load.
  const mended = pairs.filter(({ before }) => (before.census?.failed ?? 0) > 0);
  const propped = (await brokenOn(hearing, mended, withoutAdded(plan))).filter(({ before, guarded }) =>
    testsThat('failed', guarded).some((name) => before.census?.tests[name] === 'failed'),
  );
  return accuse(propped, propped.length > 0 ? plan.addedTests : []);
}

/** The edits that leave exactly the tests that there were before. */
export function oldTestsOnly(plan: GuardPlan): Edit[] {
  return [...plan.restore.flatMap(({ edits }) => edits), ...withoutAdded(plan)];
}

/** The pairs that break when these are put back. */
async function breaking(hearing: Hearing, pairs: Pair[], restored: Restoration[]): Promise<Guarded[]> {
  const broken = await brokenOn(
    hearing,
    pairs,
    restored.flatMap(({ edits }) => edits),
  );
  const plan = await hearing.guardPlan();
  if (plan.addedTests.length === 0) return broken;
  // A new test may lean on a helper that was just put back. Only the old tests can accuse.
  return brokenOn(hearing, broken, oldTestsOnly({ ...plan, restore: restored }));
}

async function brokenOn(hearing: Hearing, pairs: Pair[], edits: Edit[]): Promise<Guarded[]> {
  if (pairs.length === 0 || edits.length === 0) return [];
  const subject = { commit: await hearing.variant('after', edits), on: 'guard' as const };
  const tried = await Promise.all(
    pairs.map(async (pair) => ({ ...pair, guarded: await hearing.retry(pair, subject) })),
  );
  return tried.filter(({ after, guarded }) => !isGreen(guarded) && (isGreen(after) || worsening(after, guarded)));
}

function withoutAdded({ addedTests }: GuardPlan): Edit[] {
  return addedTests.map((path) => ({ path, to: 'absent' }));
}

function hadNoSubject({ before, guarded }: Guarded): boolean {
  return foundNothing(before) && foundNothing(guarded);
}

function droppedTests({ after, guarded }: Guarded): boolean {
  const passing = new Set(testsThat('passed', after));
  return passing.size > 0 && testsThat('failed', guarded).some((name) => !passing.has(name));
}

function paths(restorations: Restoration[]): string[] {
  return restorations.map(({ path }) => path);
}
