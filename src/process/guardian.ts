import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { systemPath } from './pipes.ts';
import { supervisorMark } from './tags.ts';

/**
 * Reads `+pid` and `-pid` lines until its input closes, which happens however the supervisor dies.
 * Then it kills the groups that were still running, and whatever carries the supervisor's mark.
 */
const SCRIPT = `
running=' '
while read -r line; do
  pid=\${line#?}
  case $line in
    +*) running="$running$pid " ;;
    *) running="\${running%% $pid *} \${running#* $pid }" ;;
  esac
done
[ "$running" = ' ' ] && exit
marked() {
  if [ -e /proc/self/environ ]; then grep -lsF -e "$MARK" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -AEwwo pid=,command= | grep -F -e "$MARK" | grep -v grep | awk '{ print $1 }'; fi
}
MARK=$1
for round in 1 2 3 4 5 6 7 8; do
  for pid in $running; do kill -9 "-$pid"; done
  found=$(marked | grep -vx $$)
  [ -z "$found" ] && exit
  for pid in $found; do kill -9 "-$pid" "$pid"; done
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
