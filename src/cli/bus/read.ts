import type { Bus } from '../../bus/verbs.ts';
import type { Entry } from '../../record/trail.ts';
import { jsonLine } from '../../text/format.ts';
import { Refusal } from '../../text/refusal.ts';
import { print, printJson } from '../output.ts';
import { endWithStdout } from '../results/reader.ts';
import { busFor } from './connect.ts';
import { agentLines, decisionLines, entryLines } from './render.ts';

export interface ReadFlags {
  run?: string | undefined;
  json?: boolean;
  tester?: boolean;
}

export async function inbox(flags: ReadFlags): Promise<void> {
  const bus = await busFor('anyone', flags).catch((error: unknown) => {
    if (!(error instanceof Refusal && error.details.code === 'no-runs')) throw error;
  });
  const found = bus ? await bus('inbox', {}) : { run: null, decisions: [], messages: [] };
  if (flags.json) return printJson(found);
  const parts = [
    ...found.decisions.map(decisionLines),
    ...found.messages.map((message) => entryLines(message, message.readAt === null ? 'new' : undefined)),
  ];
  print(parts.join('\n\n') || 'Nothing needs you.');
}

export async function trail(flags: ReadFlags): Promise<void> {
  const all: Entry[] = [];
  const run = await page(await busFor('reader', flags), false, (entry) => all.push(entry));
  if (flags.json) printJson({ run, entries: all });
  else print(all.map((entry) => entryLines(entry)).join('\n') || `Nothing has been said or decided in run ${run}.`);
}

export async function follow(flags: ReadFlags): Promise<void> {
  endWithStdout();
  await page(await busFor('reader', flags), true, (entry) => print(flags.json ? jsonLine(entry) : entryLines(entry)));
}

export async function agents(flags: ReadFlags): Promise<void> {
  const found = await (await busFor('reader', flags))('agents', {});
  if (flags.json) printJson(found);
  else print(agentLines(found.agents) || `No step of run ${found.run} is for an agent.`);
}

/** With `wait`, each call blocks in the broker until there is something new. Gives the run's id. */
async function page(bus: Bus, wait: boolean, onEntry: (entry: Entry) => void): Promise<string> {
  for (let after = 0; ;) {
    const { run, entries, more } = await bus('trail', { after, wait });
    for (const entry of entries) onEntry(entry);
    after = entries.at(-1)?.id ?? after;
    if (!more) return run;
  }
}
