import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import type { Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { jsonLine } from '../text/format.ts';
import { denial } from './protocol.ts';

/** Node cuts a longer socket path short without a word. */
const LONGEST_PATH = 100;

/**
 * A broker has two doors. Only the agents' is shown to sandboxes, and no process proof is heard there: where a sandbox
 * shares the machine's pids, as on macOS, an agent could otherwise shed its ancestors and pass for a person.
 */
export type Door = 'people' | 'agents';

export function socketPath(folder: string, door: Door): string {
  return join(folder, door, 'sock');
}

/** Lets `use` bind or connect to a socket, through a short-lived link if its path is too long. */
export async function withShortPath<T>(path: string, use: (path: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(path) <= LONGEST_PATH) return use(path);
  const near = mkdtempSync('/tmp/proofrun-');
  try {
    symlinkSync(dirname(path), join(near, 'to'));
    return await use(join(near, 'to', basename(path)));
  } finally {
    rmSync(near, { recursive: true });
  }
}

export function send(socket: Socket, value: unknown): void {
  socket.write(`${jsonLine(value)}\n`);
}

/** Reads only as far as it is asked to, so a peer that floods fills its own buffer. */
export async function* received(socket: Socket, longest = Infinity): AsyncGenerator<unknown, undefined> {
  let line = '';
  for await (const chunk of socket.setEncoding('utf8').iterator({ destroyOnReturn: false })) {
    for (const [index, piece] of (chunk as string).split('\n').entries()) {
      if (index > 0) yield parse(line);
      line = index > 0 ? piece : line + piece;
      if (line.length > longest) throw denial('oversized', `a request may be ${longest} characters long at most`);
    }
  }
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    throw denial('malformed', 'a request must be one line of JSON');
  }
}
