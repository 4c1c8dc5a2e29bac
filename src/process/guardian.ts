import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { systemPath } from './paths.ts';
import { supervisorMark } from './tags.ts';

/**
 * Reads `+pid` and `-pid` lines until its input closes, which happens however the supervisor dies.
 * Then it kills the groups that were still running, and whatever carries the supervisor's mark, which is `$1`.
 * The later rounds catch what was in the middle of a fork or an exec.
 */
const SCRIPT = `
running=' '
while read -r line; do
  pid=\${line#?}
  case $line in
    +*) running="$running$pid " ;;
    -*) running="\${running%% $pid *} \${running#* $pid }" ;;
    *) exit ;;
  esac
done
marked() {
  if [ -e /proc/self/environ ]; then grep -lsF -e "$1" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -AEwwo pid=,command= | grep -e "PROOFRUN_TAGS=[^ ]*$1" | awk '{ print $1 }'; fi
}
for pause in 0 0.05 0.2; do
  sleep $pause
  for pid in $(marked "$1") $running; do kill -9 "-$pid" "$pid"; done
  running=
done`;

let guardian: Socket | undefined;
const guarded = new Set<number>();

/** Starts the one small shell that outlives this process and ends what it leaves running. */
export function startGuardian(): void {
  if (guardian) return;
  const child = spawn('/bin/sh', ['-c', SCRIPT, 'proofrun-guardian', supervisorMark()], {
    cwd: '/',
    env: { PATH: systemPath() },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  child.on('error', () => {}).unref();
  guardian = (child.stdin as Socket | undefined)?.on('error', () => {}).unref();
  process.once('exit', () => {
    // Only on Linux is every launch known to have left nothing.
    if (guarded.size === 0 && process.platform === 'linux') guardian?.write('dismissed\n');
  });
}

/** Guards a launched process until the returned function is called. */
export function guard(pid: number): () => void {
  guarded.add(pid);
  guardian?.write(`+${pid}\n`);
  return () => {
    guarded.delete(pid);
    guardian?.write(`-${pid}\n`);
  };
}

export function isGuarded(pid: number): boolean {
  return guarded.has(pid);
}
