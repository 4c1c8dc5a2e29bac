import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { FOREVER_MS, heartbeatMs } from '../lease.ts';
import { pack, unpack, type Parcel } from '../parcel.ts';
import { callQueue, type Batch, type Call, type CallReply, type Take } from '../protocol.ts';
import type { Server } from '../server.ts';

const REDIAL_MS = 500;

/** A worker's line to the supervisor, about one job. */
export class Line {
  readonly take: Take;
  readonly #server: Server;
  readonly #run: string;

  constructor(server: Server, run: string, take: Take) {
    this.#server = server;
    this.#run = run;
    this.take = take;
  }

  /** Tries until the batch has arrived. */
  async tell(batch: Batch, signal: AbortSignal): Promise<void> {
    while (typeof (await this.#call({ take: this.take, batch }, signal)) !== 'object') {
      await sleep(REDIAL_MS, undefined, { signal });
    }
  }

  /** Undefined if no reply came. It is not asked again then, since it may have been acted on. */
  async ask(request: unknown, signal: AbortSignal): Promise<unknown> {
    for (;;) {
      const answer = await this.#call({ take: this.take, request }, signal);
      if (answer !== 'unknown') return typeof answer === 'object' ? answer.reply : undefined;
      await sleep(REDIAL_MS, undefined, { signal });
    }
  }

  async #call(call: Call, signal: AbortSignal): Promise<CallReply | undefined> {
    const [server, id] = [this.#server, `proofrun/${this.#run}/call/${randomUUID()}`];
    const options = {
      id,
      taskQueue: callQueue(this.#run),
      args: [await pack(server, call, { signal })],
      scheduleToStartTimeout: 3 * heartbeatMs(),
      heartbeatTimeout: heartbeatMs(),
      startToCloseTimeout: FOREVER_MS,
      retry: { maximumAttempts: 1 },
      idReusePolicy: 'REJECT_DUPLICATE' as const,
    };
    await server.start('call', options, { signal });
    try {
      const ending = await server.ending(id, { signal });
      return ending.kind === 'done' ? await unpack(server, ending.result as Parcel<CallReply>, { signal }) : undefined;
    } catch (error) {
      // An agent that has stopped waiting for a message must not be handed one.
      if ('request' in call) await server.cancel(id, { signal: AbortSignal.timeout(heartbeatMs()) });
      throw error;
    }
  }
}
