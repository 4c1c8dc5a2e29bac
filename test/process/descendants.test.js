import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { endTagged } from '../../src/process/sweep.ts';
import { waitFor } from '../../src/testing/index.ts';
import { requires } from '../support/requires.js';
import { isRunning, launch, run } from './launch.js';
import { supervisor, supervisorProgram } from './supervisor.js';

beforeEach((context) => requires(context, process.platform === 'linux', 'needs setsid and /proc'));
afterEach(() => vi.unstubAllEnvs());

/** Each prints the pid of a process that tries to stay behind. */
const STRAYS = {
  'in the background, holding the pipe': 'sleep 600 & echo $!',
  'in a new group': `echo $(env -i bash -c 'set -m; sleep 600 >&- 2>&- & echo $!' 2>/dev/null)`,
  'in a new session after a double fork': `echo $(setsid sh -c 'sleep 600 >&- 2>&- & echo $!')`,
  'in a new session with an empty environment': `echo $(setsid env -i sh -c 'sleep 600 >&2 & echo $!')`,
  'deaf to SIGTERM': `trap '' TERM; sleep 600 & trap - TERM; echo $!`,
  paused: 'sleep 600 & kill -STOP $!; echo $!',
};

describe.for(Object.entries(STRAYS))('a descendant %s', ([, stray]) => {
  beforeEach(() => void vi.stubEnv('PROOFRUN_STOP_GRACE_MS', '50').stubEnv('PROOFRUN_LINGER_MS', '20'));

  test('does not outlive an exit', async () => {
    const exit = await run(stray);
    expect(exit).toMatchObject({ ending: 'exited', code: 0, output: expect.stringMatching(/^\d+\n$/) });
    expect(isRunning(exit.output)).toBe(false);
  });

  test('does not outlive a stop', async () => {
    const child = launch(`${stray}; sleep 600`);
    const [pid] = await child.printed(/^\d+/);
    expect(isRunning(pid)).toBe(true);
    child.stop();
    expect((await child.done).ending).toBe('stopped');
    expect(isRunning(pid)).toBe(false);
  });
});

test('a daemon that is in the middle of an exec is found', async () => {
  const env = { PATH: process.env.PATH, AGAIN: '[ $1 -gt 0 ] && exec sh -c "$AGAIN" - $(($1 - 1))' };
  for (let round = 0; round < 60; round++) {
    const { output } = await run(`echo $(setsid sh -c 'sh -c "$AGAIN" - 2000 >/dev/null & echo $!' 2>/dev/null)`, {
      env,
    });
    expect(output).toMatch(/^\d+\n$/);
    expect(isRunning(output)).toBe(false);
  }
});

test('a descendant that never stops writing does not hold up the end', async () => {
  expect((await run('yes & exit 4', { log() {} })).code).toBe(4);
});

test('one command ending leaves the others alone', async () => {
  const other = launch('echo $$; sleep 600', { tag: 'same/tag' });
  const [pid] = await other.printed(/\d+/);
  await run('sleep 600 >&- 2>&- &', { tag: 'same/tag' });
  expect(isRunning(pid)).toBe(true);
  other.stop();
  await other.done;
});

describe('a stop', () => {
  test('that comes first starts nothing', async () => {
    expect(await run('echo ran', { signal: AbortSignal.abort() })).toMatchObject({ ending: 'stopped', output: '' });
  });

  test('that comes during the start is applied', async () => {
    const child = launch('sleep 600');
    child.stop();
    expect((await child.done).ending).toBe('stopped');
  });

  test('is gentle first, with the signal asked for, and lets the clean-up run', async () => {
    const child = launch(`trap 'sleep 0.1 && echo cleaned; exit 7' INT; sh -c 'echo up; exec sleep 600'`, {
      stopSignal: 'SIGINT',
    });
    await child.printed(/up/);
    child.stop();
    expect(await child.done).toMatchObject({ ending: 'stopped', code: 7, output: 'up\ncleaned\n' });
  });
});

describe('after the supervisor is killed', () => {
  test('its commands and their daemons end too', async () => {
    const command = `exec env -i sh -c "echo $$ $(setsid sh -c 'sleep 600 >&- 2>&- & echo $!'); sleep 600"`;
    const parent = await supervisor(`await run('true'); await run(${JSON.stringify(command)})`);
    const pids = parent.said.split(' ');
    expect(pids.map(isRunning)).toEqual([true, true]);
    await parent.kill();
    await waitFor(() => !pids.some(isRunning), { timeoutMs: 60_000 });
  });
});

describe('endTagged', () => {
  async function tagged(tag, command = 'echo $$; sleep 600') {
    const child = launch(command, { tag });
    onTestFinished(() => (child.stop(), child.done));
    return (await child.printed(/\d+/))[0];
  }

  test('ends those with the prefix and no others', async () => {
    const id = randomUUID();
    const bystander = spawn('sleep', ['600'], { env: { ...process.env, OTHER: `@${id}/a` }, detached: true });
    onTestFinished(() => bystander.kill());
    const pids = await Promise.all([`${id}/a b;é`, `${id}/c`, `${id}0/a`, `x${id}/a`].map((tag) => tagged(tag)));
    await endTagged(`${id}/`);
    expect([...pids, bystander.pid].map(isRunning)).toEqual([false, false, true, true, true]);
  });

  test('a nested run answers to its own tag and to the outer one', async () => {
    const [outer, inner] = [randomUUID(), randomUUID()];
    const program = supervisorProgram(
      `await run('echo "$$ $PROOFRUN_TAGS"; sleep 600', { tag: '${inner}/a' }); process.stdin.resume()`,
    );
    const child = launch(`${process.execPath} ${program}; echo after $$; sleep 600`, { tag: `${outer}/a` });
    const [, pid, tags] = await child.printed(/(\d+) (\S+)\n/);
    expect(tags).toMatch(new RegExp(`${outer}.*${inner}`));
    await endTagged(`${inner}/`);
    expect(isRunning(pid)).toBe(false);
    await child.printed(/after/);
    await endTagged(`${outer}/`);
    expect((await child.done).signal).toBe('SIGTERM');
  });
});
