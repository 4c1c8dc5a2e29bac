import type { ActiveRun } from '../engine/active-run.ts';
import type { StepState } from '../report/document.ts';

/** Shows a step as running while `work` finds its result. */
export async function timed(run: ActiveRun, id: string, work: () => Promise<Partial<StepState>>): Promise<void> {
  const began = performance.now();
  run.update(id, { status: 'running', startedAt: new Date().toISOString() });
  const state = await work();
  run.update(id, { ...state, ms: Math.round(performance.now() - began) });
}
