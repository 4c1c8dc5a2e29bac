import { existsSync, openSync, readSync } from 'node:fs';

const MOST_PROBES = 64;
/** Too short for the pid counter to come full circle. */
const QUICK_MS = 500;

let loadavg: number | undefined;
const line = Buffer.alloc(128);

/** The pid that was given out last. Only Linux tells. */
export function lastPid(): number | undefined {
  if (process.platform !== 'linux') return undefined;
  loadavg ??= openSync('/proc/loadavg', 'r');
  return Number(line.toString('latin1', 0, readSync(loadavg, line, 0, line.length, 0)).split(' ')[4]);
}

/**
 * Whether the process `pid`, which started `ageMs` ago and has ended, calls for a scan of the process table.
 * Pids are given out in order, so after a quick command a probe of the few newer ones stands in for the scan.
 */
export function mayHaveSurvivors(pid: number, ageMs: number, isUnrelated: (pid: number) => boolean): boolean {
  if (ageMs > QUICK_MS) return true;
  // The counter is read anew each time, since a process may fork and exit just before its probe.
  for (let probed = pid; ;) {
    const last = lastPid();
    if (last === undefined) return groupExists(pid);
    if (last === probed) return false;
    if (!(last > probed && last - pid <= MOST_PROBES)) return true;
    while (probed < last) if (!isUnrelated(++probed) && existsSync(`/proc/${probed}`)) return true;
  }
}

/** What this misses is left to the guardian. */
function groupExists(group: number): boolean {
  try {
    return process.kill(-group, 0);
  } catch {
    return false;
  }
}
