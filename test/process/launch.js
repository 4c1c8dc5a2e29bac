import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { runProcess, shell } from '../../src/process/run.ts';

/** Starts a shell command. `printed(pattern)` resolves with the match once its output holds one. */
export function launch(command, options = {}) {
  const stopper = new AbortController();
  const watchers = new Set();
  let output = '';
  const done = runProcess({
    argv: shell(command),
    cwd: '/',
    env: { PATH: process.env.PATH },
    signal: stopper.signal,
    timeoutMs: 600_000,
    tag: `test/${randomUUID()}`,
    log(text) {
      output += text;
      for (const watcher of watchers) watcher();
    },
    ...options,
  }).then((exit) => ({ ...exit, output }));
  const printed = (pattern) =>
    new Promise((resolve, reject) => {
      const watcher = () => pattern.test(output) && resolve(pattern.exec(output));
      watchers.add(watcher);
      watcher();
      void done.then(() => reject(new Error(`ended without printing ${pattern}:\n${output}`)));
    });
  return { done, printed, stop: () => stopper.abort() };
}

export const run = (command, options) => launch(command, options).done;

/** Asks the system directly, not the code under test. */
export function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
