import { setTimeout as sleep } from 'node:timers/promises';
import { knob } from '../testing/index.ts';
import { currentProcess } from './identity.ts';
import { lastPid } from './survivors.ts';
import { environments, isRunning, outputsOf, processInfo, type ProcessInfo, processTable } from './table.ts';
import { hasMark } from './tags.ts';

const graceMs = knob('PROOFRUN_STOP_GRACE_MS', 5000);
/** A process that is stuck in the kernel outlives SIGKILL, and must not hold us for ever. */
const killWaitMs = knob('PROOFRUN_KILL_WAIT_MS', 5000);
const MOST_SCANS = 3;

/**
 * Everything that a launch gave rise to. A process can shed its parent, its session, its environment or its
 * output, so any one of them counts.
 */
export class Family {
  readonly #mark: string;
  readonly #pipes: string[];
  #sessions: Set<number>;

  constructor(mark: string, launched?: { pid: number; pipes: string[] }) {
    this.#mark = mark;
    this.#pipes = launched?.pipes ?? [];
    this.#sessions = new Set(launched ? [launched.pid] : []);
  }

  /** Those that are alive now. */
  members(): ProcessInfo[] {
    let found: ProcessInfo[] = [];
    // A process that forks and exits during a scan leaves a child that the scan has not listed.
    for (let scans = 0; scans < MOST_SCANS; scans++) {
      const before = lastPid();
      found = this.#scan();
      if (found.length > 0 || lastPid() === before) break;
    }
    // The number of a session that has emptied may go to a stranger.
    this.#sessions = new Set(found.map(({ session }) => session));
    return found;
  }

  #scan(): ProcessInfo[] {
    const environmentOf = environments();
    const ownSession = processInfo(process.pid)?.session;
    const others = processTable().filter(
      (info) => isRunning(info) && info.session !== ownSession && info.group > 1 && !this.#isTooOld(info),
    );
    const pids = new Set<number>();
    const sessions = new Set<number>();
    let found = others.filter(
      ({ pid, session }) =>
        this.#sessions.has(session) || hasMark(environmentOf(pid), this.#mark) || this.#writesToUs(pid),
    );
    while (found.length > 0) {
      for (const { pid, session } of found) {
        pids.add(pid);
        sessions.add(session);
      }
      found = others.filter(
        ({ pid, parent, session }) => !pids.has(pid) && (pids.has(parent) || sessions.has(session)),
      );
    }
    return others.filter(({ pid }) => pids.has(pid));
  }

  /** Spares a look at most of the machine's processes. On macOS a start time is no number, and all are looked at. */
  #isTooOld({ started }: ProcessInfo): boolean {
    return this.#pipes.length > 0 && Number(started) < Number(currentProcess().started);
  }

  #writesToUs(pid: number): boolean {
    return this.#pipes.length > 0 && outputsOf(pid).some((name) => this.#pipes.some((pipe) => name.includes(pipe)));
  }

  /**
   * Sends `gentle`, waits out the grace period, then kills what is left.
   * `wrapper` is a sandbox's outer process, whose exit would kill the rest at once: it is paused until they are gone.
   */
  async end(gentle: NodeJS.Signals, wrapper?: { pid: number; name: string }): Promise<void> {
    if (wrapper) send(wrapper.pid, 'SIGSTOP');
    const guests = () => this.members().filter(({ name }) => name !== wrapper?.name);
    const asked = guests();
    if (asked.length === 0 && !wrapper) return;
    signalGroups(asked, gentle);
    signalGroups(asked, 'SIGCONT');
    const complied = asked.length > 0 && (await waitUntil(() => guests().length === 0, graceMs()));
    if (wrapper && complied) {
      // It now exits with the command's own status.
      send(wrapper.pid, 'SIGCONT');
      await waitUntil(() => this.members().length === 0, graceMs());
    }
    await waitUntil(() => {
      const left = this.members();
      signalGroups(left, 'SIGKILL');
      return left.length === 0;
    }, killWaitMs());
  }
}

/** By group, so that a child forked since the scan gets the signal too. */
function signalGroups(members: ProcessInfo[], signal: NodeJS.Signals): void {
  for (const group of new Set(members.map((member) => member.group))) send(-group, signal);
}

function send(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has just ended, or has become another user's.
  }
}

/** The death of a process that is not our child sends no event. */
async function waitUntil(isDone: () => boolean, limitMs: number): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  for (let pause = 2; !isDone(); pause = Math.min(pause * 2, 100)) {
    if (performance.now() >= deadline) return false;
    await sleep(pause);
  }
  return true;
}
