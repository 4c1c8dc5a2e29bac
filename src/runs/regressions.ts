import type { Commit } from '../git/objects.ts';
import type { PlanStep } from '../plan/plan.ts';
import { absentFrom, isBroken } from '../proof/judge.ts';
import type { Suite } from '../proof/suite.ts';
import { isGreen, type Tried } from '../proof/trials.ts';
import { CLOSING } from '../report/derive.ts';
import type { Shift } from './shift.ts';

/** Something that held once and does not hold on the final tip. */
export interface Breakage {
  what: string;
  /** The steps whose verdicts rested on it. */
  owners: string[];
  /** The step whose landing broke it. */
  culprit?: string | undefined;
  failure?: Tried;
}

/** Tries the suites on the final tip, and finds out who broke whatever has broken. */
export async function examine(
  shift: Shift,
  landed: PlanStep[],
  suites: Suite[],
): Promise<{ broken: Breakage[]; tried: Tried[] }> {
  const { spec, trials, journal, objects, rules } = shift;
  const occasion = { step: CLOSING, attempt: journal.of(CLOSING).attempt };
  const tip = shift.branch.tip;
  const landingOf = (id: string) => journal.of(id).landing!;
  const judgedOn = new Set([...shift.gates.map(({ id }) => id), ...spec.accept]);
  const debtors = landed.filter(({ id }) => landingOf(id).owesHoldout).map(({ id }) => id);
  const isComplete = spec.plan.steps.every(
    ({ id }) => shift.run.state(id).status === 'skipped' || shift.run.state(id).commit,
  );

  async function examineSuite(suite: Suite): Promise<{ broken: Breakage[]; tried: Tried[] }> {
    const tryOn = (commit: Commit) => trials.try(occasion, suite, { commit, on: commit === tip ? 'after' : 'before' });
    const tried = await tryOn(tip);
    const broken: Breakage[] = [];
    for (const [index, after] of tried.entries()) {
      if (isGreen(after) || after.notRun === 'after') continue;
      const owners = landed
        .filter(({ id, checks }) => checks.includes(after.command) && !landingOf(id).owed.includes(after.name))
        .map(({ id }) => id);
      // Each landing was judged on these, so whatever state they are in has been accounted for.
      if (owners.length === 0 && (judgedOn.has(after.name) || after.check.required)) continue;
      const good = owners.length > 0 ? landingOf(owners[0]!).after : spec.base;
      const before = (await tryOn(good))[index]!;
      const breaks = async (commit: Commit) => isBroken({ before, after: (await tryOn(commit))[index]! });
      if (!(await breaks(tip))) continue;
      const culprit = await firstToBreak(shift, landed, good, breaks);
      broken.push({
        what: `\`${after.name}\``,
        owners: owners.length > 0 || !culprit ? owners : [culprit],
        culprit,
        failure: after,
      });
    }
    if (debtors.length > 0 && isComplete && tried.every(isGreen)) {
      const heldOut = await trials.try(occasion, suite, { commit: tip, on: 'holdout', overlay: rules.holdout });
      if (!heldOut.every(isGreen)) broken.push({ what: 'A held-out test', owners: debtors });
    }
    return { broken, tried };
  }

  const bySuite = await Promise.all(suites.map(examineSuite));
  const broken = bySuite.flatMap((found) => found.broken);
  for (const path of await absentFrom(
    objects,
    tip.tree,
    landed.flatMap(({ acceptFiles }) => acceptFiles),
  )) {
    const lacks = async ({ tree }: Commit) => (await absentFrom(objects, tree, [path])).length > 0;
    const owners = landed
      .filter(({ acceptFiles }) => acceptFiles.some((file) => file.includes(path)))
      .map(({ id }) => id);
    broken.push({
      what: `\`accept-file: ${path}\``,
      owners,
      culprit: await firstToBreak(shift, landed, landingOf(owners[0]!).after, lacks),
    });
  }
  return { broken, tried: bySuite.flatMap((found) => found.tried) };
}

/** Bisects the landings that came after `good`. */
async function firstToBreak(
  { objects, journal, branch }: Shift,
  landed: PlanStep[],
  good: Commit,
  breaks: (commit: Commit) => Promise<boolean>,
): Promise<string | undefined> {
  const byCommit = new Map(landed.map(({ id }) => [journal.of(id).landing!.after.id, id]));
  const since = (await objects.git(['rev-list', '--reverse', '--first-parent', `${good.id}..${branch.tip.id}`])).split(
    '\n',
  );
  const suspects = since.flatMap((commit) => byCommit.get(commit) ?? []);
  let [low, high] = [0, suspects.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (await breaks(journal.of(suspects[middle]!).landing!.after)) high = middle;
    else low = middle + 1;
  }
  return suspects[low];
}

export function describe({ what, owners, culprit }: Breakage): string {
  const of = owners.length > 0 && owners[0] !== culprit ? ` (from ${owners.join(', ')})` : '';
  return `${what}${of} fails on the final tip${culprit ? `: step ${culprit} broke it` : ''}.`;
}
