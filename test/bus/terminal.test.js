import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { shellQuote } from '../../src/text/format.ts';
import { BIN } from '../support/project.js';
import { requires } from '../support/requires.js';
import { scripted } from './support.js';

const hasScript = spawnSync('script', ['--version']).status === 0;
beforeEach((context) => requires(context, hasScript, "util-linux's script is not installed"));

const APPROVAL = { plan: '1. Migrate `id: a` `accept: test -f a` [approval]\n', agent: { a: 'touch a' } };

/** Runs a plan on a pseudo-terminal. */
function inTerminal(flags, env, project = APPROVAL) {
  const repo = scripted(project);
  const command = `exec ${[process.execPath, BIN, 'run', 'plan.md', ...flags].map(shellQuote).join(' ')}`;
  const child = spawn('script', ['-qec', command, '/dev/null'], { cwd: repo.root, env: { ...repo.env, ...env } });
  const done = once(child, 'close').then(([code]) => code);
  onTestFinished(async () => {
    await repo.ask('stop');
    await done;
  });
  let screen = '';
  child.stdout.on('data', (text) => (screen += text));
  async function shows(text) {
    while (!screen.includes(text)) {
      const ended = await Promise.race([once(child.stdout, 'data').then(() => false), done.then(() => true)]);
      if (ended) expect(screen).toContain(text);
    }
  }
  return { repo, done, shows, type: (keys) => child.stdin.write(keys) };
}

test('a run in a terminal waits, and takes its answer there as the human', async () => {
  const { repo, done, shows, type } = inTerminal([]);
  await shows('Type a number');
  type('1\r');
  expect(await done).toBe(0);
  expect(await repo.trail('decision')).toMatchObject([{ from: 'human', text: 'approve' }]);
});

test.each([
  ['an open question', `echo 'QUESTION: How many retries?'`],
  ['options that are numbers', `"$PROOFRUN_CLI" ask 'How many retries?' --option 2 --option 4`],
])("a number typed for %s is not taken for an option's place", async (_, asking) => {
  const agent = { a: `if grep -q '^### Message' "$PROMPT"; then touch a; else ${asking}; fi` };
  const { repo, done, shows, type } = inTerminal([], {}, { plan: '1. Retry `id: a` `accept: test -f a`\n', agent });
  await shows('and press Enter');
  type('2\r');
  expect(await done).toBe(0);
  expect(await repo.trail('decision')).toMatchObject([{ text: '2' }]);
});

test("a coding agent's terminal cannot answer", async () => {
  const { repo, shows, type } = inTerminal([], { CLAUDECODE: '1' });
  await shows('Type a number');
  type('1\r');
  await shows('only a person may do this');
  expect(await repo.decisions()).toHaveLength(1);
});

test('--no-wait exits 4 there too', async () => {
  expect(await inTerminal(['--no-wait']).done).toBe(4);
});
