import { join } from 'node:path';
import { expect, test } from 'vitest';
import { closingSuites } from '../../src/runs/closing.ts';
import { planProject, step } from '../support/plan.js';
import { statuses, writeFiles } from '../support/project.js';

const TIERS = '[tiers]\nfast = {}\nfull = {}\n[gates.quick]\nrun = "true"\ntier = "fast"\n';
const resume = (repo, ...args) => repo.run(['resume', '--json', ...args]);
/** Fails for as long as the test has not written this file. */
const waitingFor = (name) => `test -e "$OUT/${name}" || { echo 'BLOCKED: not yet'; exit; }`;

test("a step that weakens a later tier's test, to hide what it broke, needs a person", async () => {
  const repo = planProject({
    plan: '1. A `id: a`\n2. B `id: b`\n3. C `id: c`\n',
    files: { value: 'good\n', 'test/slow.sh': 'grep -q good value\n', 'test/other.sh': 'true\n' },
    config: `${TIERS}[gates.slow]\nrun = "sh test/slow.sh"\ntier = "full"`,
    agent: { a: 'echo true >> test/other.sh', b: 'echo bad > value; echo true > test/slow.sh', c: 'touch c' },
  });
  const { json, code } = await repo.runPlan();
  expect([statuses(json), code]).toEqual([{ a: 'passed', b: 'unverified changed-tests', c: 'passed' }, 4]);
  expect(step(json, 'b').testDiff).toContain('-grep -q good value');

  await repo.run(['decide', 'd1', 'approve']);
  expect((await resume(repo)).code).toBe(0);
});

test("a step's check is still its own where a later tier has the same command", async () => {
  const repo = planProject({
    plan: '1. A `id: a` `accept: test -f a`\n2. B `id: b`\n',
    config: `${TIERS}[gates.slow]\nrun = """\ntest -f a\n"""\ntier = "full"`,
    settings: 'attempts = 1',
    agent: { a: 'touch a', b: 'rm a' },
  });
  const { json, code } = await repo.runPlan();
  expect([statuses(json), code]).toEqual([{ a: 'unverified regressed', b: 'passed' }, 1]);
});

test('a gate that broke on a commit which no step made fails the run', async () => {
  const repo = planProject({
    plan: '1. A `id: a`\n',
    config: '[gates.test]\nrun = "test ! -f broken"',
    settings: 'attempts = 1',
    agent: { a: 'touch a' },
  });
  const { json: first } = await repo.runPlan();
  repo.git('checkout', '-q', first.branch);
  repo.commit({ broken: '' });
  repo.git('checkout', '-q', 'main');
  const { json, code } = await resume(repo);
  expect([json.closing.status, code]).toEqual(['failed', 1]);
});

test('a tests-first step that has passed can regress like any other', async () => {
  const repo = planProject({
    plan: '1. T [tests-first] `id: t` `accept: sh test/new.sh`\n2. I `id: i` `accept: test -f code`\n3. K `id: k` `accept: test -f k`\n',
    settings: 'attempts = 1',
    agent: {
      t: 'mkdir test; echo "grep -q good code" > test/new.sh',
      i: 'echo good > code',
      k: ['true', 'touch k; echo bad > code'],
    },
  });
  expect(statuses((await repo.runPlan()).json)).toEqual({ t: 'passed', i: 'proven', k: 'failed check' });
  const { json, code } = await resume(repo, '--retry', 'k');
  expect([statuses(json).t, code]).toEqual(['unverified regressed', 1]);
});

test('a second repair does not hide the tests that the first one changed', async () => {
  const repo = planProject({
    plan: '1. A `id: a` `accept: sh test/a.sh`\n2. B `id: b` `accept: test -f b`\n3. C `id: c` `accept: test -f c`\n',
    files: { 'test/a.sh': 'grep -q good a\n' },
    agent: {
      a: 'echo good > a',
      b: 'echo bad > a; touch b',
      c: `${waitingFor('go')}; touch c; rm b`,
      '@closing': 'if test -f c; then touch b; else echo true > test/a.sh; echo "TESTS CHANGED: outdated"; fi',
    },
  });
  expect((await repo.runPlan()).json.closing.reason).toBe('changed-tests');
  writeFiles(repo.out, { go: '' });
  const { json, code } = await resume(repo, '--retry', 'c');
  expect([json.closing.reason, code]).toEqual(['changed-tests', 4]);
  expect(json.closing.testDiff).toContain('-grep -q good a');
  expect(repo.landedFiles(json)).toContain('b');
});

/** `$OUT/mended` stands for whatever a flaky check depends on outside the tree. */
function flakyProject(options) {
  const repo = planProject({ settings: 'attempts = 1', ...options });
  repo.commit({ 'flaky.sh': `test ! -f a || test -f '${join(repo.out, 'mended')}'\n` });
  return repo;
}

test('resume does not retry the closing checks into green', async () => {
  const repo = flakyProject({
    plan: '1. A `id: a`\n',
    config: `${TIERS}[gates.slow]\nrun = "sh flaky.sh"\ntier = "full"`,
    agent: { a: 'touch a' },
  });
  expect((await repo.runPlan()).code).toBe(1);
  writeFiles(repo.out, { mended: '' });
  const { json, code } = await resume(repo);
  expect([json.closing.reason, code]).toEqual(['flaky', 4]);
});

test('resume does not retry --no-agent into green', async () => {
  const repo = flakyProject({ plan: '1. A `id: a` `accept: sh flaky.sh`\n', files: { a: '' } });
  expect((await repo.runPlan(['--no-agent'])).code).toBe(1);
  writeFiles(repo.out, { mended: '' });
  const { json, code } = await resume(repo);
  expect([statuses(json), code]).toEqual([{ a: 'unverified flaky' }, 4]);
});

test("a step's checks close on the workers that it was judged on", () => {
  const landed = [{ checks: ['here'] }, { checks: ['there'], on: 'gpu' }];
  const suites = closingSuites({ config: { gates: {}, tiers: {}, run: {} }, accept: [] }, landed);
  expect(suites.map(({ checks, on }) => [checks[0].command, on])).toEqual([
    ['here', undefined],
    ['there', 'gpu'],
  ]);
});

test('a gate that passed when a step landed is not excused for failing on that tree too', async () => {
  const repo = flakyProject({
    plan: '1. A `id: a`\n',
    config: '[gates.test]\nrun = "sh flaky.sh"',
    agent: { a: 'touch a' },
  });
  writeFiles(repo.out, { mended: '' });
  expect((await repo.runPlan()).code).toBe(0);
  writeFiles(repo.out, { mended: null });
  const { json, code } = await resume(repo);
  expect([json.closing.status, code]).toEqual(['failed', 1]);
});

test('a gate that is red on the final tip is in the banner, until a resumed run has made it green', async () => {
  const repo = planProject({
    plan: '1. A `id: a` `accept: test -f a`\n2. B `id: b` `accept: test -f b`\n',
    agent: { a: 'touch a', b: `${waitingFor('go')}; touch b` },
    config: `${TIERS}[gates.slow]\nrun = "test -f b"\ntier = "full"`,
  });
  expect((await repo.runPlan()).json.banner).toContain('Still red on the final tip: `slow`.');
  writeFiles(repo.out, { go: '' });
  expect((await resume(repo, '--retry', 'b')).json.banner.join()).not.toContain('Still red');
});
