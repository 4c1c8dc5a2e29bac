import type { Slot } from '../engine/loop.ts';
import type { Hold } from './advance.ts';
import { notify } from './notify.ts';
import type { Shift, Task } from './shift.ts';

/** Holds a step for a person. True if it may go on. */
export function askPerson({ run, spec, aside }: Shift, { id }: Task, _slot: Slot, hold: Hold): Promise<boolean> {
  const { reason, question, testDiff } = hold;
  run.update(id, { status: 'held', reason, detail: question, testDiff });
  aside(
    notify(spec, { event: 'needs-person', run: run.id, step: id, question }).then(
      (problem) => problem && run.note(problem),
    ),
  );
  return Promise.resolve(false);
}
