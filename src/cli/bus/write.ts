import { requireTestText } from '../../bus/protocol.ts';
import { Refusal } from '../../text/refusal.ts';
import { print, printJson, say } from '../output.ts';
import { busFor } from './connect.ts';
import { entryLines } from './render.ts';

interface Flags {
  json?: boolean;
}
export interface DecideFlags extends Flags {
  note?: string;
}
export interface AskFlags extends Flags {
  option?: string[];
  cites?: number;
}
export interface TalkFlags extends Flags {
  wait?: boolean;
  timeout?: number;
  replyTo?: number;
  run?: string;
  tester?: boolean;
}

export async function decide(id: string, choice: string, { note, json }: DecideFlags): Promise<void> {
  const bus = await busFor('human', { decision: id });
  const made = await bus('decide', { id, choice, note: note || undefined });
  if (json) return printJson(made);
  print(`Decided ${id} (step ${made.step} of run ${made.run}): ${made.choice}`);
  if (made.needsResume) print(`The run is not running. To go on: proofrun resume ${made.run}`);
}

export async function talk(to: string, text: string, flags: TalkFlags): Promise<void> {
  const { json, replyTo, timeout: seconds } = flags;
  if (flags.tester) requireTestText(text);
  const wantsReply = flags.wait ?? (seconds === undefined ? undefined : true);
  const bus = await busFor('human', flags);
  const { warning, ...sent } = await bus('talk', { to, text, replyTo, wantsReply });
  if (warning) say(`warning: ${warning}`);
  if (!wantsReply) return json ? printJson(sent) : print(`Sent message ${sent.id} to ${to}.`);

  say(`Sent message ${sent.id} to ${to}. Waiting for the reply.`);
  const { reply } = await bus('wait', { message: sent.id, seconds });
  if (!reply) {
    const hint = 'The time ran out, or the step or the run has ended. The message is kept.';
    throw new Refusal(`message ${sent.id} got no reply`, { hint, code: 'unanswered', exit: 1 });
  }
  if (json) printJson({ ...sent, reply });
  else print(entryLines(reply));
}

export async function ask(question: string, { option: options, cites, json }: AskFlags): Promise<void> {
  const asked = await (await busFor('human', {}))('ask', { question, options, cites });
  if (json) printJson(asked);
  else print(`Asked as ${asked.id}. End your turn when you can go no further. You get another, with the answer.`);
}

export async function addStep(id: string, text: string, { cites, json }: AskFlags): Promise<void> {
  const added = await (await busFor('human', {}))('add-step', { id, text, cites });
  if (json) printJson(added);
  else print(`Added step ${id}, which runs after yours.`);
}
