import { oneLine } from '../text/format.ts';
import { Refusal } from '../text/refusal.ts';
import type { Arguments } from './arguments.ts';
import { requireBacking } from './messages.ts';
import { quoted } from './quoted.ts';
import { unplannedStep } from './unplanned.ts';
import type { Call } from './verbs.ts';

/** The new step comes after its author's. It has no checks of its own: an agent does not set its own bar. */
export function addStep(call: Call, { id, text, cites }: Arguments<'add-step'>) {
  requireBacking(call, cites);
  const { exchange, caller } = call;
  const { run } = exchange;
  const charter = exchange.charter!;
  const { plan, config } = charter;
  const author = plan.steps.find((step) => step.id === caller.from);
  if (!author) throw new Refusal('the closing step cannot add steps', { code: 'bad-arguments' });
  const taken = ['human', 'tester', 'none', ...plan.steps.map((step) => step.id), ...Object.keys(config.roles)];
  if (taken.some((name) => name.toLowerCase() === id.toLowerCase())) {
    throw new Refusal(`the id "${id}" is taken`, { code: 'bad-arguments' });
  }

  const step = unplannedStep({
    id,
    title: oneLine(text).slice(0, 100),
    text: `The agent of step ${author.id} added this step, citing message ${cites}. In that agent's words:\n\n${quoted(text)}`,
    after: [author.id],
    role: author.role,
    on: author.on,
  });
  plan.steps.push(step);
  if (Object.hasOwn(charter.cast, author.id)) charter.cast[id] = charter.cast[author.id]!;
  run.record.runs.freeze(run.id, charter);
  run.add(step);
  run.banner(`Step ${id} is not in the plan. The agent of ${author.id} added it, citing your message ${cites}.`);
  return exchange.enter({ kind: 'step', ...caller, step: id, text, cites });
}
