import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** One row of the process table. */
export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** macOS does not tell, so there it is the group. */
  session: number;
  /** As `ps` shows it: R running, S sleeping, D in the kernel, T stopped, Z dead and not yet waited for. */
  state: string;
  /** On Linux this includes the children that it has waited for. */
  cpuMs: number;
  /** Tells two holders of one pid apart. Only for comparing. */
  started: string;
  name: string;
}

const LINUX = process.platform === 'linux';
const MS_PER_TICK = 10;

export function processTable(): ProcessInfo[] {
  if (!LINUX) return parsePs(ps('-Ao', PS_COLUMNS));
  return readdirSync('/proc').flatMap((name) => (/^\d/.test(name) ? (processInfo(Number(name)) ?? []) : []));
}

export function processInfo(pid: number): ProcessInfo | undefined {
  if (!LINUX) return parsePs(ps('-o', PS_COLUMNS, '-p', String(pid)))[0];
  const stat = statOf(pid);
  if (!stat) return undefined;
  const { name, fields } = stat;
  return {
    pid,
    parent: Number(fields[1]),
    group: Number(fields[2]),
    session: Number(fields[3]),
    // A program whose first thread has ended shows as a zombie while its other threads run on.
    state: fields[0] === 'Z' && Number(fields[17]) > 1 ? 'S' : fields[0]!,
    cpuMs: fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * MS_PER_TICK, 0),
    started: fields[19]!,
    name,
  };
}

/** `fields[0]` is the third field in proc(5). */
function statOf(pid: number): { name: string; fields: string[] } | undefined {
  const stat = proc(pid, 'stat');
  if (!stat) return undefined;
  // The name may itself hold spaces and brackets.
  const nameEnd = stat.lastIndexOf(')');
  return { name: stat.slice(stat.indexOf('(') + 1, nameEnd), fields: stat.slice(nameEnd + 2).split(' ') };
}

export function isRunning(info: ProcessInfo): boolean {
  return info.state !== 'Z' && info.state !== 'X';
}

export function commandLine(pid: number): string {
  return (LINUX ? (proc(pid, 'cmdline') ?? '').replaceAll('\0', ' ') : ps('-o', 'command=', '-p', String(pid))).trim();
}

/** Gives a process's environment as text to search, empty where it cannot be read. Make a new reader for each scan. */
export function environments(): (pid: number) => string {
  if (LINUX) return environOf;
  const lines = ps('-AEo', 'pid=,command=').split('\n');
  const byPid = new Map(lines.map((line) => [Number.parseInt(line, 10), line]));
  return (pid) => byPid.get(pid) ?? '';
}

const MOST_EXEC_WAIT_MS = 200;

/** In the middle of an exec a process has no environment, and a daemon is at that very point when its parent exits. */
function environOf(pid: number): string {
  for (let waited = 0; waited < MOST_EXEC_WAIT_MS; waited++) {
    const text = proc(pid, 'environ');
    if (text !== '') return text ?? '';
    const fields = statOf(pid)?.fields;
    if (!fields) break;
    const [memory, codeStart, from, to] = [20, 23, 47, 48].map((index) => fields[index]);
    if (memory === '0' || (codeStart !== '0' && from === to)) break;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
  return '';
}

/** The name of what a process has open as stdout and stderr. Linux only. */
export function outputsOf(pid: number): string[] {
  return [1, 2].flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return [];
    }
  });
}

function proc(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // It has ended, or belongs to another user.
    return undefined;
  }
}

const PS_COLUMNS = 'pid=,ppid=,pgid=,state=,time=,lstart=,ucomm=';
const PS_ROW = /^ *(\d+) +(\d+) +(\d+) +(\S)\S* +([\d:.]+) +(\w+ +\w+ +\d+ +[\d:]+ +\d+) +(.*)$/gm;

function ps(...args: string[]): string {
  try {
    const env = { LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync('/bin/ps', ['-ww', ...args], { env, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity });
  } catch {
    // It exits 1 when no process matches.
    return '';
  }
}

function parsePs(text: string): ProcessInfo[] {
  return [...text.matchAll(PS_ROW)].map(([, pid, parent, group, state, time, started, name]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    session: Number(group),
    state: state!,
    cpuMs: time!.split(':').reduce((sum, part) => sum * 60 + Number(part), 0) * 1000,
    started: started!,
    name: name!.trim(),
  }));
}
