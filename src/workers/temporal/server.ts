// The only file that loads Temporal's SDK. It uses the client alone: the SDK's own worker serves one queue, and does not
// say whether a heartbeat was heard, where ours shares its places among labels and must know when a lock has lapsed.
import { setTimeout as sleep } from 'node:timers/promises';
import * as sdk from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { oneLine } from '../../text/format.ts';
import { messageOf, Refusal } from '../../text/refusal.ts';
import type { Patience } from './git-remote.ts';

/** An activity that this process has been given. */
export interface Task {
  token: Uint8Array;
  input: unknown;
  attempt: number;
  /** By the server's clock, so it orders the tries of a job whichever machines made them. */
  takenAt: number;
  heartbeatMs: number;
}

export type Answer =
  | { kind: 'done'; result: unknown }
  | { kind: 'cancelled' }
  /** With `retryMs`, it goes back to its queue. */
  | { kind: 'failed'; type: string; message: string; retryMs?: number };

/** A failure that is no worker's word, such as a timeout or a server that has lost its data, has the type ''. */
export type Ending = Exclude<Answer, { kind: 'cancelled' }>;

export interface Standing {
  state: 'queued' | 'started' | 'done' | 'over';
  /** The worker that had it last, and what became of that try. */
  last?: { worker: string; type: string; message: string } | undefined;
}

const GRPC = {
  invalid: 3,
  deadline: 4,
  notFound: 5,
  denied: 7,
  precondition: 9,
  unimplemented: 12,
  unauthenticated: 16,
};
const CALL_MS = 10_000;
/** The server answers a long poll with nothing after a minute. */
const POLL_MS = 70_000;
const RETRY_MS = 500;
const ACTIVITY_QUEUE = 2;

/** A Temporal namespace. Each call waits for as long as the server is away, unless it says otherwise. */
export class Server {
  readonly address: string;
  readonly identity: string;
  readonly #connection: sdk.Connection;
  readonly #activities: sdk.ActivityClient;
  readonly #caller: { namespace: string; identity: string };

  constructor(address: string, identity: string) {
    this.address = address;
    this.identity = identity;
    try {
      const { connectionOptions, namespace = 'default' } = loadClientConnectConfig();
      const channelArgs = { 'grpc.max_reconnect_backoff_ms': 2000, 'grpc.use_local_subchannel_pool': 1 };
      const options = connectionOptions as sdk.ConnectionOptions;
      this.#connection = sdk.Connection.lazy({ ...options, address, channelArgs, interceptors: [] });
      this.#caller = { namespace, identity };
    } catch (error) {
      throw new Refusal(`Temporal's settings cannot be used: ${messageOf(error)}`, {
        hint: 'Correct the TEMPORAL_* variables, or the profile that they name.',
      });
    }
    this.#activities = new sdk.ActivityClient({ connection: this.#connection, ...this.#caller });
  }

  /** Tries once. */
  async probe(): Promise<void> {
    try {
      await this.#once(() => this.#activities.getHandle('proofrun/probe').describe());
    } catch (error) {
      if (error instanceof sdk.ActivityNotFoundError && !/namespace/i.test(error.message)) return;
      throw this.#refusal(error, 2);
    }
  }

  /** False if there already is an activity with that id. */
  start(type: string, options: sdk.ActivityOptions, patience: Patience): Promise<boolean> {
    return this.#patiently(patience, () =>
      this.#activities.start(type, options).then(
        () => true,
        (error: unknown) => (error instanceof sdk.ActivityExecutionAlreadyStartedError ? false : Promise.reject(error)),
      ),
    );
  }

  async ending(id: string, patience: Patience): Promise<Ending> {
    const result = (): Promise<Ending> =>
      this.#activities
        .getHandle<unknown>(id)
        .result()
        .then(
          (value) => ({ kind: 'done', result: value }),
          (error: unknown) =>
            error instanceof sdk.ActivityExecutionFailedError
              ? { kind: 'failed', ...failureOf(error.cause) }
              : Promise.reject(error),
        );
    const ending = await this.#patiently(patience, () => ifFound(result()), 10 * POLL_MS);
    return ending ?? { kind: 'failed', type: '', message: 'the server has lost it' };
  }

  async standing(id: string, patience: Patience): Promise<Standing> {
    const found = await this.#describe(id, { includeLastFailure: true }, patience);
    if (found?.status !== 'RUNNING') return { state: found?.status === 'COMPLETED' ? 'done' : 'over' };
    const failure = await found.getLastFailure();
    return {
      state: found.runState === 'SCHEDULED' ? 'queued' : 'started',
      last: failure && { worker: found.lastWorkerIdentity ?? 'a worker', ...failureOf(failure) },
    };
  }

  async inputOf(id: string, patience: Patience): Promise<unknown> {
    return (await (await this.#describe(id, { includeInput: true }, patience))?.getInput())?.[0];
  }

  async cancel(id: string, patience: Patience): Promise<void> {
    // One that has ended cannot be cancelled, and the server's ways to say so vary.
    await this.#patiently(patience, () =>
      this.#activities
        .getHandle(id)
        .cancel('The run was stopped.')
        .catch((error: unknown) => (isPassing(error) ? Promise.reject(error) : undefined)),
    );
  }

  /** The next task of a queue, or nothing if none came for a while. */
  async poll(
    queue: string,
    patience: Patience,
    as = { identity: this.identity, ms: POLL_MS },
  ): Promise<Task | undefined> {
    const request = { ...this.#caller, identity: as.identity, taskQueue: { name: queue } };
    const task = await this.#patiently(patience, () => this.#service.pollActivityTaskQueue(request), as.ms);
    if (!task.taskToken?.length) return undefined;
    const [payload] = task.input?.payloads ?? [];
    return {
      token: task.taskToken,
      input: payload && sdk.defaultPayloadConverter.fromPayload(payload),
      attempt: task.attempt,
      takenAt: millisecondsOf(task.startedTime),
      heartbeatMs: millisecondsOf(task.heartbeatTimeout),
    };
  }

  /** Tries once. `lost`: the task is no longer ours. */
  async heartbeat({ token }: Task): Promise<'heard' | 'unheard' | 'cancelled' | 'lost'> {
    try {
      const beat = () => this.#service.recordActivityTaskHeartbeat({ ...this.#caller, taskToken: token });
      return (await this.#once(beat)).cancelRequested ? 'cancelled' : 'heard';
    } catch (error) {
      return isPassing(error) ? 'unheard' : 'lost';
    }
  }

  /** False if the server refused the answer, because the task is no longer ours. */
  async answer({ token }: Task, answer: Answer, patience: Patience): Promise<boolean> {
    const request = { ...this.#caller, taskToken: token };
    const respond = (): Promise<unknown> => {
      if (answer.kind === 'cancelled') return this.#service.respondActivityTaskCanceled(request);
      if (answer.kind === 'done') {
        const payloads = [sdk.defaultPayloadConverter.toPayload(answer.result)];
        return this.#service.respondActivityTaskCompleted({ ...request, result: { payloads } });
      }
      const { type, message, retryMs } = answer;
      const retry = retryMs === undefined ? { nonRetryable: true } : { nextRetryDelay: durationOf(retryMs) };
      const failure = { message, applicationFailureInfo: { type, ...retry } };
      return this.#service.respondActivityTaskFailed({ ...request, failure });
    };
    return (await this.#patiently(patience, () => ifFound(respond()))) !== undefined;
  }

  /** Who has polled a queue in the last minutes, and when by the server's clock. */
  async pollers(queue: string, patience: Patience): Promise<{ identity: string; at: number }[]> {
    const request = { ...this.#caller, taskQueue: { name: queue }, taskQueueType: ACTIVITY_QUEUE };
    const { pollers } = await this.#patiently(patience, () => this.#service.describeTaskQueue(request));
    return pollers.map(({ identity, lastAccessTime }) => ({
      identity: identity ?? '',
      at: millisecondsOf(lastAccessTime),
    }));
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  get #service() {
    return this.#connection.workflowService;
  }

  #describe(id: string, options: sdk.ActivityDescribeOptions, patience: Patience) {
    return this.#patiently(patience, () => ifFound(this.#activities.getHandle(id).describe(options)));
  }

  #once<T>(call: () => Promise<T>, ms = CALL_MS): Promise<T> {
    return this.#connection.withDeadline(Date.now() + ms, call);
  }

  async #patiently<T>({ signal, waiting }: Patience, call: () => Promise<T>, ms = CALL_MS): Promise<T> {
    for (let tries = 0; ; tries++) {
      signal.throwIfAborted();
      // The SDK leaves its listener on a signal, so each call gets one of its own.
      const own = new AbortController();
      const abort = () => own.abort();
      signal.addEventListener('abort', abort);
      try {
        return await this.#connection.withAbortSignal(own.signal, () => this.#once(call, ms));
      } catch (error) {
        signal.throwIfAborted();
        if (!isPassing(error)) throw this.#refusal(error, 1);
        const isLongPoll = ms !== CALL_MS && codeOf(error) === GRPC.deadline;
        if (tries > 0 && !isLongPoll) waiting?.(`waiting for the Temporal server at ${this.address}`);
      } finally {
        signal.removeEventListener('abort', abort);
      }
      await sleep(RETRY_MS, undefined, { signal });
    }
  }

  #refusal(error: unknown, exit: 1 | 2): Refusal {
    const hints: Record<number, string> = {
      [GRPC.unimplemented]: 'proofrun needs standalone activities: a server from 1.31 on, with them switched on.',
      [GRPC.denied]: 'Check TEMPORAL_API_KEY and TEMPORAL_NAMESPACE.',
      [GRPC.unauthenticated]: 'Check TEMPORAL_API_KEY.',
    };
    const why = oneLine(grpcErrorOf(error)?.details ?? messageOf(error)).replace(/ Resolution note:.*/, '');
    return new Refusal(`the Temporal server at ${this.address} cannot be used: ${why}`, {
      hint: hints[codeOf(error) ?? 0] ?? "Check the address, and Temporal's variables such as TEMPORAL_NAMESPACE.",
      exit,
    });
  }
}

function grpcErrorOf(error: unknown): { code: number; details: string } | undefined {
  if (sdk.isGrpcServiceError(error)) return error;
  return error instanceof Error ? grpcErrorOf(error.cause) : undefined;
}

function codeOf(error: unknown): number | undefined {
  return error instanceof sdk.ActivityNotFoundError ? GRPC.notFound : grpcErrorOf(error)?.code;
}

function isPassing(error: unknown): boolean {
  const code = codeOf(error);
  const final = [GRPC.invalid, GRPC.denied, GRPC.unimplemented, GRPC.unauthenticated, GRPC.precondition, GRPC.notFound];
  return code !== undefined && !final.includes(code);
}

function ifFound<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => (codeOf(error) === GRPC.notFound ? undefined : Promise.reject(error)));
}

function failureOf(error: unknown): { type: string; message: string } {
  return { type: (error instanceof sdk.ApplicationFailure && error.type) || '', message: messageOf(error) };
}

function millisecondsOf(time: { seconds?: unknown; nanos?: number | null } | null | undefined): number {
  return Number(time?.seconds ?? 0) * 1000 + (time?.nanos ?? 0) / 1e6;
}

function durationOf(ms: number) {
  return { seconds: Math.floor(ms / 1000) as never, nanos: (ms % 1000) * 1e6 };
}
