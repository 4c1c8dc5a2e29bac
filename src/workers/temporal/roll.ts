import * as v from 'valibot';
import { abridge } from '../../text/refusal.ts';
import type { Patience } from './git-remote.ts';
import { remoteKey, VERSION } from './protocol.ts';
import type { Server } from './server.ts';

/**
 * No task ever comes on this queue. Every worker polls it under an identity that describes it, so the server's list
 * of pollers is the roll. It is all that different versions share: keep its name and these fields.
 */
const QUEUE = 'proofrun/roll';
const member = v.object({ name: v.string(), version: v.string(), remote: v.string(), labels: v.array(v.string()) });

export type Member = v.InferOutput<typeof member>;

const POLL_MS = 20_000;
/** Allows for a poll that is under way, and for clocks that differ. */
const FRESH_MS = 3 * POLL_MS;

export async function answerRoll(server: Server, who: Member, patience: Patience): Promise<never> {
  for (;;) await server.poll(QUEUE, patience, { identity: JSON.stringify(who), ms: POLL_MS });
}

export async function callRoll(server: Server, patience: Patience): Promise<Member[]> {
  const read = v.pipe(v.string(), v.parseJson(), member);
  return (await server.pollers(QUEUE, patience))
    .filter(({ at }) => at > Date.now() - FRESH_MS)
    .map(({ identity }) => v.safeParse(read, identity))
    .flatMap((parsed) => (parsed.success ? parsed.output : []));
}

/** A line for each worker of this remote that gets no job because of its version. */
export function refusals(roll: Member[], remote: string): string[] {
  const key = remoteKey(remote);
  return roll
    .filter((worker) => worker.remote === key && worker.version !== VERSION)
    .map(({ name, version }) => `Worker ${name} is refused: it runs proofrun ${version}, and this is ${VERSION}.`);
}

/** Why no worker could take a job with this label even if it were idle. Undefined if one could. */
export function obstacle(roll: Member[], remote: string, label: string | undefined): string | undefined {
  const names = (workers: Member[]) => abridge(workers.map(({ name }) => name).toSorted(), 3);
  if (roll.length === 0) return `no worker${label ? ` with the label "${label}"` : ''} is running`;
  const key = remoteKey(remote);
  const ours = roll.filter((worker) => worker.remote === key);
  if (ours.length === 0) return `no worker serves this git remote (${names(roll)}: started with another)`;
  const labelled = ours.filter(({ labels }) => !label || labels.includes(label));
  if (labelled.length === 0) return `no worker has the label "${label}"`;
  if (labelled.some(({ version }) => version === VERSION)) return undefined;
  return `no worker runs proofrun ${VERSION} (${names(labelled)}: an incompatible version, so refused)`;
}
