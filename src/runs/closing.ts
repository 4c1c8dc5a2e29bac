import { expandGates } from '../config/gates.ts';
import type { Slot } from '../engine/loop.ts';
import type { PlanStep } from '../plan/plan.ts';
import { suitesOf, type Suite } from '../proof/suite.ts';
import { evidenceOf, isGreen, type Tried } from '../proof/trials.ts';
import { describeFailure, names } from '../proof/verdict.ts';
import { CLOSING } from '../report/derive.ts';
import type { Evidence } from '../report/document.ts';
import { count } from '../text/format.ts';
import { describe, examine, type Breakage } from './regressions.ts';
import type { Shift, Task } from './shift.ts';
import { workStep } from './step.ts';

/** Runs every tier, and every landed step's checks, on the final tip. What has broken goes to an agent to repair. */
export async function close(shift: Shift, slot: Slot): Promise<void> {
  const { run, spec } = shift;
  const landed = spec.plan.steps.filter(({ id }) => run.state(id).commit !== undefined);
  if (landed.length === 0) return run.update(CLOSING, { status: 'skipped', detail: 'Nothing landed.' });

  // A repair that landed before a resume still counts against the run if it was never verified.
  const earlier = run.state(CLOSING);
  run.update(CLOSING, { status: 'running', reason: null, commit: undefined });
  const suites = suitesOf(expandGates(spec.config), [...landed.map(({ checks }) => checks), spec.accept], spec.config);
  let { broken, tried } = await examine(shift, landed, suites);
  let repair = earlier.commit === undefined ? undefined : earlier;
  if (broken.length > 0) {
    // Said now, so that it stands in the report even if the run ends during the repair.
    markRegressed(shift, landed, broken);
    for (const breakage of broken) run.note(describe(breakage));
    if (repair) shift.journal.write(CLOSING, { candidate: undefined, start: undefined, feedback: undefined });
    await workStep(shift, repairTask(landed, suites, tried, broken), slot);
    if (run.signal.aborted) return;
    if (run.state(CLOSING).commit !== undefined) {
      repair = {
        ...run.state(CLOSING),
        notes: [...broken.map((breakage) => `Repaired: ${describe(breakage)}`), ...(run.state(CLOSING).notes ?? [])],
      };
      ({ broken, tried } = await examine(shift, landed, suites));
    }
  }

  markRegressed(shift, landed, broken);
  settleDebts(shift, landed, tried);
  const facts = { tree: shift.branch.tip.tree };
  if (broken.length > 0) {
    const evidence = broken.flatMap(({ failure }): Evidence[] => (failure ? [evidenceOf(failure)] : []));
    const isHeld = run.state(CLOSING).status === 'held';
    return run.update(
      CLOSING,
      isHeld
        ? facts
        : { ...facts, status: 'failed', reason: 'check', detail: broken.map(describe).join(' '), evidence },
    );
  }
  if (repair) return run.update(CLOSING, { ...repair, ...facts });
  const red = tried.filter((result) => !isGreen(result));
  const detail = `${count(tried.length - red.length, 'check')} passed on the final tip.`;
  if (red.length > 0) run.banner(`Red on ${shift.branch.tip.id.slice(0, 7)}, though no step broke it: ${names(red)}.`);
  run.update(CLOSING, { ...facts, status: 'passed', detail, evidence: undefined });
}

function repairTask(landed: PlanStep[], suites: Suite[], tried: Tried[], broken: Breakage[]): Task {
  const failing = new Set(broken.map(({ failure }) => failure?.name));
  const excused = new Set(
    tried.filter((result) => !isGreen(result) && !failing.has(result.name)).map(({ name }) => name),
  );
  const involved = landed.filter(({ id }) =>
    broken.some(({ owners, culprit }) => id === culprit || owners.includes(id)),
  );
  const text = [
    'Every step has been done, but something that worked earlier in the run no longer does. Repair it without undoing any step.',
    ...broken.map((breakage) =>
      [describe(breakage), breakage.failure && describeFailure(breakage.failure)].filter(Boolean).join('\n'),
    ),
    ...involved.map(({ id, text }) => `Step ${id} was:\n${text}`),
  ];
  return {
    id: CLOSING,
    title: 'Repair what the closing checks found',
    text: text.join('\n\n'),
    file: '',
    line: 0,
    after: [],
    checks: [...failing].filter((name) => name !== undefined),
    left: [],
    modifies: [],
    done: false,
    kind: 'work',
    approval: false,
    testsFirst: false,
    acceptFiles: landed.flatMap(({ acceptFiles }) => acceptFiles),
    suites: suites.map((suite) => ({
      ...suite,
      checks: suite.checks.map((check) => ({
        ...check,
        required: (check.required || failing.has(check.name)) && !excused.has(check.name),
      })),
    })),
  };
}

/** A tests-first step has passed once the checks that it left red are green, unless tests were changed to get there. */
function settleDebts({ run, journal }: Shift, landed: PlanStep[], tried: Tried[]): void {
  if ([...landed.map(({ id }) => id), CLOSING].some((id) => run.state(id).reason === 'changed-tests')) return;
  const green = new Set(tried.filter(isGreen).map(({ name }) => name));
  for (const { id } of landed) {
    if (run.state(id).reason === 'tests-first' && journal.of(id).landing!.owed.every((name) => green.has(name))) {
      run.update(id, {
        status: 'passed',
        reason: null,
        detail: 'Its tests failed at first, as intended, and a later step made them pass.',
      });
    }
  }
}

/** A step gets its earlier status back once nothing of its own is broken. */
function markRegressed({ run, journal }: Shift, landed: PlanStep[], broken: Breakage[]): void {
  for (const { id } of landed) {
    const own = broken.filter(({ owners }) => owners.includes(id));
    const { status, reason, detail } = run.state(id);
    const landing = journal.of(id).landing!;
    if (own.length === 0) {
      if (reason === 'regressed') run.update(id, landing.state);
      continue;
    }
    if (reason !== 'regressed') journal.write(id, { landing: { ...landing, state: { status, reason, detail } } });
    run.update(id, { status: 'unverified', reason: 'regressed', detail: own.map(describe).join(' ') });
  }
}
