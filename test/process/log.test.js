import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { openLog } from '../../src/process/log.ts';
import { scratch } from '../support/project.js';
import { requires } from '../support/requires.js';
import { supervisor } from './supervisor.js';

test('a log appears at the first write, for its owner only, and can be read while it is open', () => {
  const path = join(scratch(), 'logs/a.log');
  const log = openLog(path);
  log.write('');
  expect(existsSync(dirname(path))).toBe(false);
  log.write('é\n');
  expect(readFileSync(path, 'utf8')).toBe('é\n');
  expect([path, dirname(path)].map((each) => statSync(each).mode & 0o777)).toEqual([0o600, 0o700]);
  log.close();
});

test('it adds to what is there', () => {
  const path = join(scratch(), 'a.log');
  writeFileSync(path, 'one\n');
  const log = openLog(path);
  log.write('two\n');
  log.close();
  log.close();
  expect(readFileSync(path, 'utf8')).toBe('one\ntwo\n');
});

test('past the ceiling it keeps the start and the end, and counts what it cut', () => {
  const path = join(scratch(), 'a.log');
  const log = openLog(path);
  log.write('start');
  for (let i = 0; i < 20; i++) log.write('é'.repeat(500_000));
  log.write('end');
  log.close();
  const [head, , note, tail] = readFileSync(path, 'utf8').split('\n');
  expect([head.replaceAll('é', ''), tail.replaceAll('é', '')]).toEqual(['start', 'end']);
  const cut = Number(/^\[proofrun: (\d+) bytes were cut here]$/.exec(note)[1]);
  expect(Buffer.byteLength(head + tail) + cut).toBe(20_000_008);
  expect(statSync(path).size).toBeLessThan(9_000_000);
});

test('a full disk is no error', (context) => {
  requires(context, existsSync('/dev/full'), 'needs /dev/full');
  const log = openLog('/dev/full');
  expect(() => [log.write('a'), log.write('b'), log.close()]).not.toThrow();
});

test('a flood of output takes little memory', async () => {
  const { said } = await supervisor(`
    const log = openLog(${JSON.stringify(join(scratch(), 'a.log'))});
    await run('head -c 400000000 /dev/zero', { log: log.write });
    log.close();
    console.log(process.memoryUsage.rss());`);
  expect(Number(said)).toBeLessThan(150_000_000);
});
