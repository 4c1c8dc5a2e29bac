import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { currentProcess, isAlive } from '../process/identity.ts';
import { Brokers } from '../record/brokers.ts';
import type { RunRecord } from '../record/record.ts';
import type { Desk } from './desk.ts';
import { insideRun, notThatProcess, showsNonce } from './proof.ts';
import { LONGEST_REQUEST, type Claim } from './protocol.ts';
import { received, send, socketPath, withShortPath, type Door } from './wire.ts';

/** At each door. Past this, the oldest connection is dropped, so that idle ones cannot lock anybody out. */
const MOST_CONNECTIONS = 200;

/** The sockets of a supervisor. It listens before the run can be seen, so a run that is alive can always be reached. */
export class Broker {
  readonly #folder: string;
  readonly #servers: Server[] = [];
  readonly #sockets = { people: new Set<Socket>(), agents: new Set<Socket>() };
  #desk: Desk | undefined;

  private constructor(folder: string) {
    this.#folder = folder;
  }

  /** `cache` is a folder that every sandbox hides. The record's is one too, but may be on a disk that has no sockets. */
  static async open(record: RunRecord, cache: string): Promise<Broker> {
    const brokers = new Brokers(record.store);
    for (const { owner, folder } of brokers.all()) {
      if (isAlive(owner)) continue;
      rmSync(folder, { recursive: true, force: true });
      brokers.remove(owner);
    }
    const broker = new Broker(mkdtempSync(join(cache, 'bus-')));
    brokers.add(currentProcess(), broker.#folder);
    await Promise.all([broker.#listen('people'), broker.#listen('agents')]);
    return broker;
  }

  get agentsAddress(): string {
    return socketPath(this.#folder, 'agents');
  }

  serve(desk: Desk): void {
    this.#desk = desk;
  }

  close(): void {
    this.#desk = undefined;
    for (const server of this.#servers) server.close();
    for (const socket of [...this.#sockets.people, ...this.#sockets.agents]) socket.destroy();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #listen(door: Door): Promise<void> {
    const path = socketPath(this.#folder, door);
    mkdirSync(dirname(path), { mode: 0o700 });
    const server = createServer((socket) => void this.#attend(socket, door));
    this.#servers.push(server);
    await withShortPath(path, (short) => once(server.listen(short), 'listening'));
    // Running out of descriptors loses a caller, and must not end the run.
    server.on('error', () => {});
    chmodSync(path, 0o600);
  }

  async #attend(socket: Socket, door: Door): Promise<void> {
    const sockets = this.#sockets[door];
    const gone = new AbortController();
    if (sockets.size >= MOST_CONNECTIONS) {
      const [oldest] = sockets;
      sockets.delete(oldest!.destroy());
    }
    sockets.add(socket);
    socket.on('error', () => {});
    socket.on('close', () => {
      sockets.delete(socket);
      gone.abort();
    });

    const lines = received(socket, LONGEST_REQUEST);
    const next = async () => (await lines.next()).value;
    async function challenge(claim: Claim): Promise<void> {
      if (door === 'agents') throw insideRun(claim.kind);
      // Made for this one request, so it serves one identity. Short, since it must fit in the shortest command line.
      const nonce = randomBytes(9).toString('base64url');
      send(socket, { challenge: nonce });
      await next();
      const isShown = showsNonce(claim.process, nonce);
      send(socket, { seen: true });
      if (!isShown) throw notThatProcess();
    }
    const reply = await this.#desk?.answer({ read: next, challenge, door, signal: gone.signal });
    if (reply) send(socket, reply);
    socket.destroySoon();
  }
}
