import type { Relay } from '../../job.ts';
import type { Patience } from '../git-remote.ts';
import { Lease } from '../lease.ts';
import { pack, unpack, type Parcel } from '../parcel.ts';
import { callQueue, FAILURE, type Call, type CallReply } from '../protocol.ts';
import type { Answer, Server } from '../server.ts';
import type { Listener } from './listener.ts';

export interface Extension {
  listener: Listener;
  relay: Relay | undefined;
}

const POLLERS = 4;

/** Answers the calls that workers make about a run's jobs, until `patience.signal` fires. */
export async function answerCalls(
  server: Server,
  run: string,
  jobs: ReadonlyMap<string, Extension>,
  patience: Patience,
): Promise<void> {
  async function reply(lease: Lease): Promise<CallReply> {
    const call = await unpack(server, lease.task.input as Parcel<Call>, patience);
    const job = jobs.get(call.take.job);
    if (!job) return 'unknown';
    if (!job.listener.admit(call.take)) return 'superseded';
    if ('request' in call) return { reply: await job.relay?.(call.request, lease.cancelled) };
    job.listener.hear(call.batch);
    return {};
  }

  async function attend(lease: Lease): Promise<void> {
    const answer = await reply(lease)
      .then(async (value): Promise<Answer> => ({ kind: 'done', result: await pack(server, value, patience) }))
      .catch((error: unknown): Answer => ({ kind: 'failed', type: FAILURE.returned, message: String(error) }));
    await lease.answer(answer, patience.signal);
  }

  const poll = async () => {
    for (;;) {
      const task = await server.poll(callQueue(run), patience);
      if (task) void attend(new Lease(server, task));
    }
  };
  await Promise.all(Array.from({ length: POLLERS }, poll));
}
