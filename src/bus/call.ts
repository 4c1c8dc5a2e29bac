import { once } from 'node:events';
import { connect } from 'node:net';
import { commandLine } from '../process/table.ts';
import type { Reply, Request, Utterance } from './protocol.ts';
import { received, send, withShortPath } from './wire.ts';

const NOBODY_THERE = new Set(['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE', 'ERR_STREAM_PREMATURE_CLOSE']);

/** Puts a request to the broker at `address`. `absent`: it was never sent. `cut`: it was, and no reply came. */
export async function callBroker(
  address: string,
  request: Request,
  signal?: AbortSignal,
): Promise<Reply | 'absent' | 'cut'> {
  let outcome: 'absent' | 'cut' = 'absent';
  let socket, takeDown;
  try {
    socket = await withShortPath(address, async (path) => {
      const opening = connect({ path, signal });
      await once(opening, 'connect');
      return opening.on('error', () => {});
    });
    send(socket, request);
    outcome = 'cut';
    for await (const said of received(socket) as AsyncIterable<Utterance>) {
      if ('challenge' in said) {
        takeDown = await show(said.challenge);
        send(socket, { shown: true });
      } else if ('seen' in said) {
        takeDown?.();
        takeDown = undefined;
      } else return said;
    }
  } catch (error) {
    if (!NOBODY_THERE.has((error as NodeJS.ErrnoException).code ?? '')) throw error;
  } finally {
    takeDown?.();
    socket?.destroy();
  }
  return outcome;
}

let ownCommandLine: string | undefined;
let lastShown = Promise.resolve();

/** Puts a nonce in this process's command line, which has room for one at a time. */
async function show(nonce: string): Promise<() => void> {
  const earlier = lastShown;
  let release!: () => void;
  lastShown = new Promise((resolve) => (release = resolve));
  await earlier;
  const original = (ownCommandLine ??= commandLine(process.pid));
  // Node would fill the rest with NULs, at which the `ps` of macOS stops, short of the environment.
  process.title = nonce.padEnd(Buffer.byteLength(original));
  return () => {
    process.title = original;
    release();
  };
}
