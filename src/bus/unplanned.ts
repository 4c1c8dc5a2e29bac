import type { PlanStep } from '../plan/plan.ts';

/** A step of work that no plan's file holds: one that an agent added, or a repair. */
export function unplannedStep(step: Pick<PlanStep, 'id' | 'title' | 'text'> & Partial<PlanStep>): PlanStep {
  return {
    file: '',
    line: 0,
    after: [],
    checks: [],
    left: [],
    acceptFiles: [],
    modifies: [],
    done: false,
    kind: 'work',
    approval: false,
    testsFirst: false,
    ...step,
  };
}
