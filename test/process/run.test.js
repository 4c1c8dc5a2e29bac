import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { scratch, writeFiles } from '../support/project.js';
import { launch, run } from './launch.js';

describe('status', () => {
  test('an exit code is reported as it is, even one that looks like a signal', async () => {
    expect(await run('exit 137')).toMatchObject({ ending: 'exited', code: 137, signal: null });
  });

  test('a signal is reported as a signal', async () => {
    expect(await run('kill -KILL $$')).toMatchObject({ ending: 'exited', code: null, signal: 'SIGKILL' });
  });

  test('a failure early in a pipeline counts', async () => {
    expect((await run('(exit 3) | cat')).code).toBe(3);
  });

  test('what cannot start says why', async () => {
    const dir = scratch();
    writeFiles(dir, { plain: 'text' });
    const reasons = [
      [{ argv: ['no-such-program'] }, 'no-such-program was not found'],
      [{ argv: [join(dir, 'plain')] }, 'plain is not executable'],
      [{ cwd: join(dir, 'gone') }, 'gone does not exist'],
      [{ argv: ['echo', 'x'.repeat(3_000_000)] }, 'too long'],
      [{ argv: ['echo', 'a\0b'] }, 'null bytes'],
    ];
    for (const [options, reason] of reasons) {
      const exit = await run('true', options);
      expect(exit).toMatchObject({ ending: 'cannot-start', code: null, tail: expect.stringContaining(reason) });
      expect(exit.output).toBe(exit.tail);
    }
  });
});

describe('streams', () => {
  test('stdout and stderr keep their order', async () => {
    const { output } = await run('for i in {1..500}; do echo o$i; echo e$i >&2; done');
    expect(output).toBe(Array.from({ length: 500 }, (_, i) => `o${i + 1}\ne${i + 1}\n`).join(''));
  });

  test('the streams can be opened by name', async () => {
    const exit = await run('cat /dev/stdin >/dev/stdout && echo two >/dev/stderr', { stdin: 'one\n' });
    expect(exit).toMatchObject({ code: 0, output: 'one\ntwo\n' });
  });

  test('nothing waits on a prompt', async () => {
    expect((await run('read answer || read answer 2>&- </dev/tty || echo unanswered')).output).toContain('unanswered');
  });

  test('input that is never read does no harm', async () => {
    expect((await run('true', { stdin: 'x'.repeat(5_000_000) })).code).toBe(0);
  });

  test('the last output of many quick commands arrives', async () => {
    const exits = await Promise.all(Array.from({ length: 40 }, (_, i) => run(`printf '%70000s' end${i}`)));
    expect(exits.map(({ output }) => [output.length, output.trim()])).toEqual(exits.map((_, i) => [70_000, `end${i}`]));
  });

  test('output that a descendant writes after the exit arrives', async () => {
    vi.stubEnv('PROOFRUN_LINGER_MS', '600000');
    const { output } = await run('(while kill -0 $$ 2>&-; do sleep 0.01; done; echo late) &');
    vi.unstubAllEnvs();
    expect(output).toBe('late\n');
  });

  test('a letter that is split between two writes stays whole', async () => {
    const gate = join(scratch(), 'gate');
    execFileSync('mkfifo', [gate]);
    const child = launch(`printf 'a\\xc3'; cat ${gate}; printf '\\xa9'`);
    await child.printed(/a/);
    await run(`: > ${gate}`);
    expect((await child.done).output).toBe('aé');
  });

  test('onStdout takes stdout out of the log', async () => {
    let stdout = '';
    const { output } = await run('echo out; echo err >&2', { onStdout: (text) => (stdout += text) });
    expect({ stdout, output }).toEqual({ stdout: 'out\n', output: 'err\n' });
  });

  test('the tail is the end of a long output', async () => {
    const { tail } = await run('seq 200000', { log() {} });
    expect(tail).toHaveLength(65_536);
    expect(tail.endsWith('\n199999\n200000\n')).toBe(true);
  });

  test('nothing of our environment is inherited', async () => {
    const { output } = await run('', { argv: ['/usr/bin/env'], env: { ONLY: '1' } });
    expect(output.match(/^\w+/gm)).toEqual(['ONLY', 'PROOFRUN_TAGS']);
  });
});
