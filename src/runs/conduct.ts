import { stepGates } from '../config/gates.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { Loop } from '../engine/loop.ts';
import type { Objects } from '../git/objects.ts';
import { sitting } from '../proof/sitting.ts';
import { CLOSING } from '../report/derive.ts';
import { Branch } from './branch.ts';
import { runChecksOnly } from './checks-only.ts';
import { close } from './closing.ts';
import { preflight } from './preflight.ts';
import { Journal } from './progress.ts';
import { recover, type Amendments } from './recovery.ts';
import { Roster } from './roster.ts';
import { taskOf, type Shift } from './shift.ts';
import { branchOf, type RunSpec } from './spec.ts';
import { workStep } from './step.ts';

/** Works through a plan: the preflight, every step as it becomes ready, then the closing step. */
export function conduct(run: ActiveRun, objects: Objects, spec: RunSpec, resumed?: Amendments): Promise<void> {
  return sitting(run, { ...spec, objects }, async (court, worker) => {
    if (spec.noAgent) return runChecksOnly(run, spec, court);
    const asides: Promise<unknown>[] = [];
    const shift: Shift = {
      ...court,
      run,
      spec,
      worker,
      branch: await Branch.open(objects, branchOf(run.id), spec.base),
      journal: new Journal(run.record, run.id),
      roster: new Roster(run, spec.limits),
      gates: stepGates(spec.config),
      aside: (work) => void asides.push(work.catch((error: unknown) => run.fail(error))),
    };
    const settle = async () => {
      while (asides.length > 0) await asides.pop();
    };
    try {
      if (resumed) await recover(shift, resumed);
      if (!run.record.turns.any(run.id)) await preflight(shift);
      const steps = new Map(spec.plan.steps.map((step) => [step.id, step]));
      await new Loop({
        steps: steps.values(),
        width: spec.width,
        run,
        perform: (id, slot) => workStep(shift, taskOf(shift, steps.get(id)!), slot),
      }).run();
      await settle();
      await new Loop({
        steps: [{ id: CLOSING, after: [] }],
        width: 1,
        run,
        perform: (_, slot) => close(shift, slot).then(() => true),
      }).run();
    } catch (error) {
      run.fail(error);
    }
    await settle();
  });
}
