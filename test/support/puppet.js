import { on, once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { scratch } from './project.js';

const PROGRAM = join(import.meta.dirname, 'puppet-program.js');

/**
 * A real process that does only what the test tells it to, so the test decides the order of events.
 * Use `command(name)` as a check, or `argv(name)` as an agent. In the sandbox, list `dir` as writable.
 */
export async function puppets() {
  const dir = scratch();
  const address = join(dir, 'sock');
  const server = createServer();
  const arrivals = on(server, 'call');
  const waiting = [];
  const sockets = [];

  server.on('connection', (socket) => {
    sockets.push(socket.on('error', () => {}));
    const lines = createInterface({ input: socket }).on('error', () => {});
    const replies = lines[Symbol.asyncIterator]();
    const gone = new Promise((resolve) => socket.on('close', resolve));
    const reply = async () => JSON.parse((await replies.next()).value ?? 'null');
    const tell = (order) => socket.write(`${JSON.stringify(order)}\n`);
    void reply().then((hello) =>
      server.emit('call', {
        ...hello,
        gone,
        /** Runs a shell command as the puppet's child and gives `{ code, stdout, stderr }`. */
        sh(command) {
          tell({ sh: command });
          return reply();
        },
        exit(code = 0, stdout = '') {
          tell({ code, stdout });
          return gone;
        },
      }),
    );
  });
  await once(server.listen(address), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });

  return {
    dir,
    argv: (...name) => [process.execPath, PROGRAM, address, ...name],
    command: (name = '') => `${process.execPath} ${PROGRAM} ${address} ${name}`.trim(),
    /** The next call, `{ name, pid, cwd, env, stdin }`: from the puppet or step of that name, if one is given. */
    async next(name) {
      const wanted = (call) => name === undefined || (call.name || call.env.PROOFRUN_STEP) === name;
      while (!waiting.some(wanted)) waiting.push((await arrivals.next()).value[0]);
      return waiting.splice(waiting.findIndex(wanted), 1)[0];
    },
  };
}
