import type { Author } from '../record/trail.ts';
import { deriveReport } from '../report/derive.ts';
import { Refusal } from '../text/refusal.ts';
import { addStep } from './add-step.ts';
import type { Arguments } from './arguments.ts';
import { ask, decide } from './decisions.ts';
import type { Exchange } from './exchange.ts';
import { talk } from './messages.ts';
import { agents, inbox, trail, waitForReply } from './reading.ts';
import type { Verb } from './table.ts';

export interface Call {
  exchange: Exchange;
  caller: Author;
  /** Fires when nobody waits for the reply any more. */
  signal: AbortSignal;
}

/** What each verb does, for a caller who may use it. */
export const VERBS = {
  status: ({ exchange: { run } }: Call) => deriveReport(run.record, run.id),
  inbox,
  trail,
  agents,
  talk,
  wait: waitForReply,
  ask,
  'add-step': addStep,
  decide,
  stop,
  skip,
} satisfies { [V in Verb]: (call: Call, args: Arguments<V>) => unknown };

export type Result<V extends Verb> = Awaited<ReturnType<(typeof VERBS)[V]>>;

/** One caller's way to one run's bus. What is refused is thrown as a `Refusal`. */
export type Bus = <V extends Verb>(verb: V, args: Arguments<V>, signal?: AbortSignal) => Promise<Result<V>>;

function stop({ exchange, caller }: Call) {
  const { id, ending, owner } = exchange.run.record.runs.get(exchange.run.id)!;
  if (ending !== null) {
    throw new Refusal(`run ${id} is not running`, { hint: '`proofrun status` shows how it ended.' });
  }
  exchange.enter({ kind: 'stop', ...caller, text: 'stopped the run' });
  process.kill(owner.pid, 'SIGTERM');
  return { run: id };
}

/** Puts on record who asked. It is `resume` that passes over the steps. */
function skip({ exchange, caller }: Call, { steps }: Arguments<'skip'>) {
  return steps.map((step) => exchange.enter({ kind: 'skip', ...caller, step, text: `passed over ${step}` }));
}
