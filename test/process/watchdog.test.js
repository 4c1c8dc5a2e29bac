import { afterEach, describe, expect, test, vi } from 'vitest';
import { watch } from '../../src/process/watchdog.ts';
import { run } from './launch.js';

describe('the clocks', () => {
  afterEach(() => vi.useRealTimers());
  const MINUTE = 60_000;

  function watched({ timeoutMs = 60 * MINUTE, busy = () => false, cpuShare = 0, stall = { ms: 5 * MINUTE, busy } }) {
    vi.useFakeTimers();
    let slept = 0;
    const awake = performance.now.bind(performance);
    vi.spyOn(performance, 'now').mockImplementation(() => awake() + slept);
    const expiries = [];
    const members = () => [{ pid: 1, started: '1', cpuMs: awake() * cpuShare }];
    const dog = watch({ timeoutMs, stall }, members, (which) => expiries.push(`${which} at ${awake() / MINUTE}`));
    return { dog, expiries, pass: (minutes) => vi.advanceTimersByTime(minutes * MINUTE), sleep: (ms) => (slept += ms) };
  }

  test('silence with an idle tree is a stall', () => {
    const { expiries, pass } = watched({ cpuShare: 0.005 });
    pass(90);
    expect(expiries).toEqual(['stall at 5']);
  });

  test('output renews the lease', () => {
    const { dog, expiries, pass } = watched({});
    pass(4);
    dog.sawOutput();
    pass(90);
    expect(expiries).toEqual([expect.stringMatching(/^stall at 9\.0/)]);
  });

  test.for([
    ['using CPU', { cpuShare: 0.1 }],
    ['in an open tool call', { busy: () => true }],
    ['with no lease at all', { stall: null }],
  ])('a silent tree %s lives until the timeout', ([, options]) => {
    const { expiries, pass } = watched(options);
    pass(90);
    expect(expiries).toEqual(['timeout at 60']);
  });

  test('a machine that slept is charged to neither clock', () => {
    const { expiries, pass, sleep } = watched({});
    pass(1);
    sleep(8 * 60 * MINUTE);
    pass(90);
    expect(expiries).toEqual([expect.stringMatching(/^stall at 5\.0/)]);
  });
});

test.for([2 ** 31, Infinity])('a timeout of %d ms does not fire at once', async (timeoutMs) => {
  expect((await run('sleep 0.05', { timeoutMs })).ending).toBe('exited');
});

test('a timeout gives a postmortem that was taken before the kill', async () => {
  const postmortem = {
    'other steps': () => 'api, docs',
    events() {
      throw new Error('no such file');
    },
  };
  const exit = await run('sleep 600', { timeoutMs: 30, postmortem });
  expect(exit.ending).toBe('timeout');
  expect(exit.postmortem).toMatch(
    /^processes:\s+\d+ \w[^,]*, cpu \S+: .*\nlast output: <absent>\nother steps: api, docs\nevents: <unreadable: no such file>\nload: \d/s,
  );
});

test('a stall shows the tree and the last output', async () => {
  let isUp = false;
  const exit = await run(`sh -c 'echo waiting for a lock; exec sleep 600'; true`, {
    log: () => (isUp = true),
    stall: { ms: 200, busy: () => !isUp },
  });
  expect(exit.ending).toBe('stall');
  expect(exit.postmortem).toMatch(
    /\n {2}\d+ sleeping, cpu \S+ bash .*\n {4}\d+ .*sleep 600\nlast output: waiting for a lock\n/,
  );
});

test('CPU that a grandchild in another session uses is seen', async () => {
  const spin = `require('child_process').spawn('sh', ['-c', 'echo up; while :; do :; done'], { detached: true, stdio: 'inherit' })`;
  let isUp = false;
  const exit = await run('', {
    argv: [process.execPath, '-e', spin],
    log: () => (isUp = true),
    stall: { ms: 600, busy: () => !isUp },
    timeoutMs: 2000,
  });
  expect(exit.ending).toBe('timeout');
});
