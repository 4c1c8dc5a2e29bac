import type { Slot } from '../engine/loop.ts';
import type { Setback } from '../proof/verdict.ts';
import { advance, withLeftovers } from './attempt.ts';
import { askPerson } from './people.ts';
import type { Shift, Task } from './shift.ts';

/** Works on a step until it lands, fails, or cannot go on for now. True if the steps after it may go ahead. */
export async function workStep(shift: Shift, task: Task, slot: Slot): Promise<boolean> {
  const { run, worker } = shift;
  const { id } = task;
  const { status, commit, ms, startedAt = new Date().toISOString() } = run.state(id);
  if (status === 'skipped' || commit !== undefined) return true;
  if (status === 'failed') return false;

  const began = performance.now();
  try {
    return (await mayStart(shift, task, slot)) && (await attempts(shift, task, slot));
  } finally {
    worker.forget(run.id, id);
    const now = run.state(id).status;
    if (now !== 'pending') {
      run.update(id, {
        status: now === 'running' ? 'interrupted' : now,
        startedAt,
        ms: ms + Math.round(performance.now() - began),
      });
    }
  }
}

async function mayStart(shift: Shift, task: Task, slot: Slot): Promise<boolean> {
  if (task.kind === 'manual') {
    return askPerson(shift, task, slot, {
      reason: 'manual',
      question: `This step is for a person to do: ${task.title}`,
    });
  }
  if (!task.approval) return true;
  return askPerson(shift, task, slot, { reason: 'approval', question: `May this step start? ${task.title}` });
}

async function attempts(shift: Shift, task: Task, slot: Slot): Promise<boolean> {
  while (!shift.run.signal.aborted) {
    const move = await advance(shift, task, slot);
    if (move.kind === 'landed') return true;
    if (move.kind === 'halted') return false;
    if (move.kind === 'hold' && !(await askPerson(shift, task, slot, move.hold))) return false;
    if (move.kind === 'setback' && !spendAttempt(shift, task, move.setback, move.final)) return false;
  }
  return false;
}

/** True if there is another attempt. Either way the journal is left ready for one, which `resume --retry` can grant. */
function spendAttempt({ run, journal, spec }: Shift, task: Task, setback: Setback, final = false): boolean {
  const { attempt, forgiven, candidate, notes } = journal.of(task.id);
  const { reason, detail, evidence, testDiff } = setback;
  const again = !final && task.kind === 'work' && attempt - forgiven < spec.config.run.attempts;
  // A login that fails says nothing about the work.
  const spent = reason !== 'auth' && {
    attempt: attempt + 1,
    feedback: withLeftovers(setback.feedback, candidate?.ignored ?? [], notes),
  };
  run.record.store.transaction(() => {
    journal.write(task.id, { ...spent, candidate: undefined });
    if (!again)
      run.update(task.id, {
        status: 'failed',
        reason,
        detail,
        evidence,
        testDiff,
        notes: [...notes, ...setback.notes],
      });
  });
  if (again) run.note(`${task.id}: attempt ${attempt} did not land (${reason}). ${detail}`);
  return again;
}
