import { spawnSync } from 'node:child_process';
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { reasonOf, type Reader } from './postmortem.ts';

const JSON_BYTES = 1024 * 1024;
const TAIL_BYTES = 64 * 1024;

/** A JSON file's value. A half-written file shows the parser's complaint and the text that is there. */
export function jsonFile(path: string | URL): Reader {
  return () => {
    const end = readEnd(path, JSON_BYTES);
    if (end?.cut) throw new Error('larger than 1 MB');
    if (!end?.text.trim()) return end?.text;
    try {
      return JSON.stringify(JSON.parse(end.text)).replace(/(?<=^.{4000}).+/s, '…');
    } catch (error) {
      throw new Error(`invalid JSON (${reasonOf(error)}): ${end.text.slice(0, 1000)}`, { cause: error });
    }
  };
}

/** The last `count` lines of a file of any size, from its last 64 KB. */
export function lastLines(path: string | URL, count = 20): Reader {
  return () => {
    const end = readEnd(path, TAIL_BYTES);
    if (!end) return undefined;
    const lines = end.text.trimEnd().split(/\r?\n/);
    const start = Math.max(0, lines.length - count);
    return (end.cut && start === 0 ? '…' : '') + lines.slice(start).join('\n');
  };
}

const STATES: Record<string, string> = { Z: 'exited, not yet reaped', T: 'stopped', D: 'blocked in the kernel' };

/** Whether a process is alive, for how long, and its command. One that is gone reads as absent. */
export function processState(pid: number | undefined): Reader {
  return () => {
    if (pid === undefined) return undefined;
    if (!Number.isInteger(pid) || pid < 1) throw new Error(`${pid} is not a process id`);
    try {
      process.kill(pid, 0);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ESRCH') return undefined;
    }
    const ps = spawnSync('ps', ['-o', 'stat=,etime=,args=', '-p', String(pid)], { encoding: 'utf8', timeout: 1000 });
    // Slim containers have no ps, and the signal above has already shown that the process exists.
    const [, state, age, command] = /^\s*(\S)\S*\s+(\S+)\s+(.*)/.exec(ps.stdout ?? '') ?? [];
    return state ? `pid ${pid} ${STATES[state] ?? 'alive'}, age ${age}: ${command}` : `pid ${pid} alive`;
  };
}

function readEnd(path: string | URL, most: number): { text: string; cut: boolean } | undefined {
  let file: number;
  try {
    // Opening a named pipe would otherwise block until it has a writer.
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
  try {
    const start = Math.max(0, fstatSync(file).size - most);
    const bytes = Buffer.alloc(most);
    const length = readSync(file, bytes, 0, most, start);
    return { text: new TextDecoder().decode(bytes.subarray(0, length)), cut: start > 0 };
  } finally {
    closeSync(file);
  }
}
