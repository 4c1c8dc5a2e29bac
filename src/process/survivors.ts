import { existsSync, openSync, readSync } from 'node:fs';

const MOST_PROBES = 64;
/** Too short for the pid counter to come full circle. */
const QUICK_MS = 500;

let loadavg: number | undefined;
const line = Buffer.alloc(128);

/**
 * False when the process `pid`, which started `ageMs` ago and has ended, surely left nothing behind.
 * Linux gives pids out in order and tells the last one, so after a quick command a few probes stand in for a scan.
 */
export function mayHaveSurvivors(pid: number, ageMs: number, isUnrelated: (pid: number) => boolean): boolean {
  if (process.platform !== 'linux' || ageMs > QUICK_MS) return true;
  loadavg ??= openSync('/proc/loadavg', 'r');
  // The counter is read anew each time, since a process may fork and exit just before its probe.
  for (let probed = pid; ;) {
    const last = Number(line.toString('latin1', 0, readSync(loadavg, line, 0, line.length, 0)).split(' ')[4]);
    if (last === probed) return false;
    if (!(last > probed && last - pid <= MOST_PROBES)) return true;
    while (probed < last) if (!isUnrelated(++probed) && existsSync(`/proc/${probed}`)) return true;
  }
}
