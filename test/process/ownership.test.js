import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { currentProcess, isAlive } from '../../src/process/identity.ts';
import { lock, tryLock } from '../../src/process/lock.ts';
import { processInfo } from '../../src/process/table.ts';
import { waitFor } from '../../src/testing/index.ts';
import { scratch } from '../support/project.js';
import { launch } from './launch.js';
import { supervisor } from './supervisor.js';

describe('identity', () => {
  test('a process is alive until it is killed, whatever it calls itself', async () => {
    const other = await supervisor(
      `process.title = 'a) Z (b'; console.log(JSON.stringify(currentProcess())); process.stdin.resume()`,
    );
    const id = JSON.parse(other.said);
    expect(isAlive(id)).toBe(true);
    expect(processInfo(id.pid).parent).toBe(process.pid);
    await other.kill();
    expect(isAlive(id)).toBe(false);
  });

  test('a reused pid is not alive, before a reboot or after', () => {
    expect(isAlive(currentProcess())).toBe(true);
    expect(isAlive({ ...currentProcess(), started: '1' })).toBe(false);
    expect(isAlive({ ...currentProcess(), boot: 'earlier' })).toBe(false);
  });

  test('a zombie is not alive', async () => {
    const parent = launch('sleep 600 & echo $! $$; exec sleep 600');
    const [pid, parentPid] = (await parent.printed(/(\d+) (\d+)/)).slice(1).map(Number);
    const id = { ...currentProcess(), pid, started: processInfo(pid).started };
    await waitFor(() => processInfo(parentPid).name === 'sleep', { timeoutMs: 60_000 });
    process.kill(pid, 'SIGKILL');
    await waitFor(() => processInfo(pid).state === 'Z', { timeoutMs: 60_000 });
    expect(isAlive(id)).toBe(false);
    parent.stop();
    await parent.done;
  });
});

describe('a lock', () => {
  const never = new AbortController().signal;

  test('has one holder within a process, and a second release frees nothing', () => {
    const dir = scratch();
    const path = join(dir, 'locks/a');
    const first = tryLock(path);
    expect(tryLock(path)).toBeUndefined();
    first.release();
    const second = tryLock(path);
    first.release();
    expect(tryLock(path)).toBeUndefined();
    expect(readdirSync(join(dir, 'locks'))).toEqual(['a']);
    second.release();
  });

  test('still keeps other processes out after a failed try in its own', async () => {
    const path = join(scratch(), 'a');
    const held = tryLock(path);
    tryLock(path);
    expect((await supervisor(`console.log(typeof tryLock(${JSON.stringify(path)}))`)).said).toBe('undefined');
    held.release();
  });

  test('passes to a waiter when its holder is killed', async () => {
    const path = join(scratch(), 'a');
    const holder = await supervisor(`console.log(typeof tryLock(${JSON.stringify(path)})); process.stdin.resume()`);
    expect([holder.said, tryLock(path)]).toEqual(['object', undefined]);
    const waiting = lock(path, never);
    await holder.kill();
    (await waiting).release();
  });

  test('serves many waiters one at a time', async () => {
    const path = join(scratch(), 'a');
    const inside = [];
    let holders = 0;
    const visit = async () => {
      const held = await lock(path, never);
      inside.push(++holders);
      await new Promise(setImmediate);
      holders--;
      held.release();
    };
    await Promise.all(Array.from({ length: 15 }, visit));
    expect(inside).toEqual(Array(15).fill(1));
  });

  test('can be given up on', async () => {
    const path = join(scratch(), 'a');
    const held = tryLock(path);
    const stopper = new AbortController();
    const waiting = lock(path, stopper.signal);
    stopper.abort();
    await expect(waiting).rejects.toMatchObject({ name: 'AbortError' });
    held.release();
  });
});
