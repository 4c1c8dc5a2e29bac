import type { Commit } from '../git/objects.ts';
import type { PlanStep } from '../plan/plan.ts';
import { absentFrom, isBroken } from '../proof/judge.ts';
import type { Suite } from '../proof/suite.ts';
import { isGreen, type Tried } from '../proof/trials.ts';
import { CLOSING } from '../report/document.ts';
import type { Landing } from './progress.ts';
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
  const debtors = landed.filter(({ id }) => landingOf(id).owesHoldout).map(({ id }) => id);
  const isComplete = spec.plan.steps.every(
    ({ id }) => shift.run.state(id).status === 'skipped' || shift.run.state(id).commit,
  );

  /** The last landing on which a check passed, or which left it red by design. */
  async function lastWordOn(name: string): Promise<Landing | undefined> {
    const landings = (await landedSince(shift, landed, spec.base)).map(landingOf);
    return landings.findLast(({ green, owed }) => green.includes(name) || owed.includes(name));
  }

  async function examineSuite(suite: Suite): Promise<{ broken: Breakage[]; tried: Tried[] }> {
    const tryOn = (commit: Commit) => trials.try(occasion, suite, { commit, on: commit === tip ? 'after' : 'before' });
    const tried = await tryOn(tip);
    const broken: Breakage[] = [];
    for (const [index, after] of tried.entries()) {
      if (isGreen(after) || after.notRun === 'after') continue;
      const owners = landed
        .filter(({ id, checks }) => checks.includes(after.command.trim()) && !landingOf(id).owed.includes(after.name))
        .map(({ id }) => id);
      const vouched = owners[0] === undefined ? await lastWordOn(after.name) : landingOf(owners[0]);
      if (vouched?.owed.includes(after.name)) continue;
      // Only a check that no landing has passed can be excused for having been red from the start.
      const before = vouched ? undefined : (await tryOn(spec.base))[index];
      const breaks = async (commit: Commit) => {
        const there = (await tryOn(commit))[index]!;
        return before ? isBroken({ before, after: there }) : !isGreen(there);
      };
      if (!(await breaks(tip))) continue;
      const culprit = await firstToBreak(shift, landed, vouched?.after ?? spec.base, breaks);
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

/** The steps that landed after a commit, in the order of the branch. */
export async function landedSince(
  { objects, journal, branch }: Shift,
  landed: PlanStep[],
  since: Commit,
): Promise<string[]> {
  const byCommit = new Map(landed.map(({ id }) => [journal.of(id).landing!.after.id, id]));
  const commits = await objects.git(['rev-list', '--reverse', '--first-parent', `${since.id}..${branch.tip.id}`]);
  return commits.split('\n').flatMap((commit) => byCommit.get(commit) ?? []);
}

/** Bisects the landings that came after `good`. */
async function firstToBreak(
  shift: Shift,
  landed: PlanStep[],
  good: Commit,
  breaks: (commit: Commit) => Promise<boolean>,
): Promise<string | undefined> {
  const suspects = await landedSince(shift, landed, good);
  let [low, high] = [0, suspects.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (await breaks(shift.journal.of(suspects[middle]!).landing!.after)) high = middle;
    else low = middle + 1;
  }
  return suspects[low];
}

export function describe({ what, owners, culprit }: Breakage): string {
  const of = owners.length > 0 && owners[0] !== culprit ? ` (from ${owners.join(', ')})` : '';
  return `${what}${of} fails on the final tip${culprit ? `: step ${culprit} broke it` : ''}.`;
}
