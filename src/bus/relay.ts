// How an agent on a remote worker gets at the bus: the worker listens in the broker's place, and passes requests on.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { messageOf, Refusal } from '../text/refusal.ts';
import type { Relay, TurnJob } from '../workers/job.ts';
import { callBroker } from './call.ts';
import { withBus } from './job.ts';
import { CAPABILITY_VARIABLE, LONGEST_REQUEST, type Request } from './protocol.ts';
import { received, send, withShortPath } from './wire.ts';

const MOST_CONNECTIONS = 50;

interface Relayed {
  request: Partial<Request> | null;
  /** What the turn was started with. The supervisor that issued it may have died since. */
  issued: string;
}

/** On the supervisor: puts relayed requests to its own broker, with the capability that the turn has now. */
export function relayTo(address: string, capability: string): Relay {
  return async (relayed, signal) => {
    const { request, issued } = relayed as Relayed;
    const isTheTurns = request?.as?.kind === 'agent' && request.as.capability === issued;
    const current = isTheTurns ? { ...request, as: { kind: 'agent', capability } } : request;
    const reply = await callBroker(address, current as Request, signal);
    return typeof reply === 'object' ? reply : undefined;
  };
}

/** On a worker: gives `work` the job with a socket below `scratch`, for as long as it lasts. */
export async function withRelay<T>(
  job: TurnJob,
  relay: Relay,
  scratch: string,
  work: (job: TurnJob) => Promise<T>,
): Promise<T> {
  const issued = job.env[CAPABILITY_VARIABLE];
  if (issued === undefined) return work(job);
  const address = join(mkdtempSync(join(scratch, 'bus-')), 'sock');
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    void pass(socket, issued, relay);
  });
  server.maxConnections = MOST_CONNECTIONS;
  try {
    await withShortPath(address, (short) => once(server.listen(short), 'listening'));
    server.on('error', () => {});
    return await work(withBus(job, address, issued));
  } finally {
    server.close();
    for (const socket of sockets) socket.destroy();
    rmSync(dirname(address), { recursive: true, force: true });
  }
}

async function pass(socket: Socket, issued: string, relay: Relay): Promise<void> {
  const gone = new AbortController();
  socket.on('error', () => {}).on('close', () => gone.abort());
  try {
    const { value: request } = await received(socket, LONGEST_REQUEST).next();
    const reply = request === undefined ? undefined : await relay({ request, issued }, gone.signal);
    if (reply !== undefined) send(socket, reply);
  } catch (error) {
    send(socket, { error: { message: messageOf(error), ...(error instanceof Refusal && error.details) } });
  }
  socket.destroySoon();
}
