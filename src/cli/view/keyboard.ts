import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Key } from 'node:readline';

const SIGNALS: Record<string, NodeJS.Signals> = { '\x03': 'SIGINT', '\x1a': 'SIGTSTP', '\x1c': 'SIGQUIT' };

/** Returns the way to give the keyboard back, or nothing when it is not ours to take. */
export function takeKeyboard(onKey: (key: Key) => void): (() => void) | undefined {
  const { stdin } = process;
  if (!stdin.isTTY || !inForeground()) return undefined;

  function listener(_: unknown, key: Key) {
    const signal = SIGNALS[key.sequence ?? ''];
    if (!signal) return onKey(key);
    // In raw mode the terminal leaves this to us.
    release();
    process.kill(0, signal);
  }

  function release() {
    stdin.off('keypress', listener).setRawMode(false).pause();
  }

  // A terminal that has been closed must not end the run.
  if (stdin.listenerCount('error') === 0) stdin.on('error', () => {});
  // Most runs ask nothing, and should not wait for readline to load.
  process.getBuiltinModule('node:readline').emitKeypressEvents(stdin);
  stdin.setRawMode(true).on('keypress', listener).resume();
  return release;
}

/** The system suspends a background job that touches the keyboard, and that would cost a night's work. */
function inForeground(): boolean {
  if (process.platform !== 'linux') {
    return spawnSync('/bin/ps', ['-o', 'stat=', '-p', String(process.pid)], { encoding: 'utf8' }).stdout.includes('+');
  }
  const stat = readFileSync('/proc/self/stat', 'utf8');
  const [, , group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return group === foregroundGroup;
}
