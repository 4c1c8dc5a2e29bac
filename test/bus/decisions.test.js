import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { step } from '../support/plan.js';
import { statuses } from '../support/project.js';
import { scripted, steered, verdict } from './support.js';

const GATED = `1. Migrate \`id: a\` \`accept: test -f a\` [approval]
2. After it \`id: b\` \`accept: test -f b\`
3. Beside it \`id: c\` \`after: none\` \`accept: test -f c\`
`;
const ONE = '1. Do it `id: a` `accept: test -f a`\n';
const TOUCH = { '*': 'touch "$PROOFRUN_STEP"' };

test('a held step parks only its descendants, holds no slot, and goes on when it is approved', async () => {
  const repo = scripted({ plan: GATED, agent: TOUCH, settings: 'notify = "cat >> ../out/notices"' });
  const run = repo.startPlan(['--wait', '-j', '1']);
  await run.printed(/proven +c/);
  expect(repo.turns()).toEqual(['c.1']);
  expect(await repo.decisions()).toMatchObject([{ id: 'd1', step: 'a', options: ['approve', 'reject'] }]);

  expect(verdict(await repo.ask('decide', 'd1', 'aprove'))).toBe('2 no-such-option');
  expect(verdict(await repo.ask('decide', 'd9', 'approve'))).toBe('2 no-such-decision');
  expect(verdict(await repo.ask('decide', 'd1', 'approve', '--note', 'Mind the index.'))).toBe('0');

  const { code, json: report, stderr } = await run.done;
  expect([code, statuses(report)]).toEqual([0, { a: 'proven', b: 'proven', c: 'proven' }]);
  expect(stderr).toContain('proofrun decide d1 CHOICE (approve, reject)');
  expect(repo.prompt('a')).toMatch(/from the human[^#]*> Mind the index\./);
  expect(repo.output('notices').match(/"event":"needs-person"/g)).toHaveLength(1);
  expect(verdict(await repo.ask('decide', 'd1', 'reject'))).toBe('2 already-decided');
});

test('with nobody to wait for, a run exits 4, and decisions made meanwhile count on resume', async () => {
  const repo = scripted({ plan: GATED, agent: TOUCH });
  const first = await repo.runPlan();
  expect([first.code, statuses(first.json)]).toEqual([4, { a: 'held approval', b: 'pending', c: 'proven' }]);
  expect((await repo.ask('resume', '--no-wait')).code).toBe(4);
  expect(await repo.decisions()).toMatchObject([{ id: 'd1' }]);

  const rivals = await Promise.all([1, 2, 3].map(() => repo.ask('decide', 'd1', 'reject', '--note', 'Not today.')));
  expect(rivals.map(verdict).toSorted()).toEqual(['0', '2 already-decided', '2 already-decided']);
  const rejected = (await repo.ask('status')).json;
  expect(statuses(rejected)).toEqual({ a: 'failed rejected', b: 'unreachable', c: 'proven' });
  expect(step(rejected, 'a').detail).toContain('Not today.');

  expect((await repo.ask('resume', '--retry', 'a')).code).toBe(4);
  expect((await repo.ask('decide', 'd2', 'Approve')).json).toMatchObject({ choice: 'approve', needsResume: true });
  expect((await repo.ask('status')).json.outcome).toBe('needs-person');
  expect((await repo.ask('resume')).code).toBe(0);
});

test('a detached run waits, and a decision outlives a supervisor that is killed', async () => {
  const repo = scripted({ plan: GATED, agent: TOUCH });
  const run = repo.startPlan(['--wait']);
  await run.printed(/proven +c/);
  run.child.kill('SIGKILL');
  await run.done;

  expect((await repo.ask('resume', '--detach')).code).toBe(0);
  onTestFinished(() => repo.ask('stop'));
  expect(await repo.decisions()).toMatchObject([{ id: 'd1' }]);
  expect((await repo.ask('decide', 'd1', 'approve')).json.needsResume).toBe(false);
  expect((await repo.ask('status', '--watch')).code).toBe(0);
});

test('a decision that comes during the closing checks is still acted on', async () => {
  const repo = await steered({ plan: GATED });
  repo.commit({
    'proofrun.toml': `${repo.read('proofrun.toml')}\n[tiers]\nfast = {}\nfull = {}\n[gates.slow]\ntier = "full"\nrun = "${repo.stage.command('slow')}"`,
  });
  const run = repo.startPlan();
  const finish = async (id) => {
    const turn = await repo.next(id);
    await turn.sh(`touch ${id}`);
    await turn.exit();
  };
  await finish('c');
  const closing = await repo.stage.next('slow');
  await repo.ask('decide', 'd1', 'approve');
  await closing.exit();
  await finish('a');
  await finish('b');
  await (await repo.stage.next('slow')).exit();
  expect((await run.done).code).toBe(0);
});

test('QUESTION: holds the step, and any words answer it at no cost in attempts', async () => {
  const agent = { a: `if grep -q '^> Blue' "$PROMPT"; then touch a; else echo 'QUESTION: Which colour?'; fi` };
  const repo = scripted({ plan: ONE, agent, settings: 'attempts = 1' });
  expect(statuses((await repo.runPlan()).json)).toEqual({ a: 'held question' });
  expect((await repo.ask('resume')).code).toBe(4);
  expect(repo.turns()).toEqual(['a.1']);
  expect((await repo.run(['inbox'])).stdout).toContain('  | Which colour?\n  proofrun decide d1 continue\n');

  await repo.ask('decide', 'd1', 'Blue');
  const { code, json: report } = await repo.ask('resume');
  expect([code, step(report, 'a').attempts]).toEqual([0, 1]);
  expect(repo.prompt('a')).toContain('> Which colour?');
});

test('work is not judged while a question from `ask` is open, and only its options answer it', async () => {
  const repo = await steered({ plan: ONE });
  const run = repo.startPlan(['--wait']);
  const turn = await repo.next('a');
  expect((await turn.cli('ask "Which port?" --option 80 --option reject')).json.id).toBe('d1');
  await turn.sh('touch a');
  await turn.exit(0, 'QUESTION: as I asked');
  await run.printed(/held +a/);
  expect(await repo.decisions()).toMatchObject([{ question: 'Which port?', options: ['80', 'reject'] }]);
  expect(verdict(await repo.ask('decide', 'd1', '81'))).toBe('2 no-such-option');

  await repo.ask('decide', 'd1', 'reject');
  const again = await repo.next('a');
  expect(again.stdin).toContain('The answer:\n\n> reject');
  await again.exit();
  expect((await run.done).code).toBe(0);
});

test('a manual step is judged on its checks once a person says that it is done', async () => {
  const plan =
    '# Plan\n\n- [ ] 1. Build it `id: a` `accept: test -f a`\n- [ ] 2. [manual] Look at it `id: b` `accept: test -f a`\n';
  const repo = scripted({ plan, agent: TOUCH });
  expect(statuses((await repo.runPlan()).json)).toEqual({ a: 'proven', b: 'held manual' });
  await repo.ask('decide', 'd1', 'approve', '--note', 'Looks right.');
  expect(statuses((await repo.ask('resume')).json)).toEqual({ a: 'proven', b: 'passed' });
  expect(repo.turns()).toEqual(['a.1']);
});

test('a manual step that has no check is not put before a person twice', async () => {
  const repo = scripted({ plan: `${ONE}2. [manual] Look at it \`id: b\`\n`, agent: TOUCH });
  await repo.runPlan();
  await repo.ask('decide', 'd1', 'approve');
  const { code, json: report } = await repo.ask('resume');
  expect([code, step(report, 'b').approved]).toEqual([0, true]);
});

test('passing over a held step withdraws its decision, and the trail says who did it', async () => {
  const repo = scripted({ plan: GATED, agent: TOUCH });
  await repo.runPlan();
  expect((await repo.ask('resume', '--skip', 'nope')).code).toBe(2);
  expect(statuses((await repo.ask('resume', '--skip', 'a')).json).b).toBe('proven');
  expect(await repo.trail('skip')).toMatchObject([{ from: 'human', step: 'a' }]);
  expect(verdict(await repo.ask('decide', 'd1', 'approve'))).toBe('2 withdrawn');
});

describe('a step that no check vouches for', () => {
  const plan = '1. Run quickstart.md validation `id: a`\n2. Build `id: b` `accept: test -f b`\n';
  const config = '[gates.test]\nrun = "true"';

  test('keeps no run waiting, and passes once a person has accepted it', async () => {
    const repo = scripted({ plan, config, agent: { b: 'touch b' } });
    const { code, json: report } = await repo.runPlan(['--wait']);
    expect([code, statuses(report)]).toEqual([4, { a: 'unverified no-change', b: 'proven' }]);
    await repo.ask('resume');
    expect(await repo.decisions()).toMatchObject([{ id: 'd1', step: 'a', options: ['approve', 'reject'] }]);

    expect((await repo.ask('decide', 'd1', 'approve', '--note', 'I ran it.')).json.needsResume).toBe(false);
    const accepted = { outcome: 'passed', steps: [{ status: 'passed', approved: true }, {}] };
    expect((await repo.ask('status')).json).toMatchObject(accepted);
    expect((await repo.ask('resume')).json).toMatchObject(accepted);
    expect([await repo.trail('message'), repo.turns()]).toEqual([[], ['a.1', 'b.1']]);
  });

  test("is reopened by a rejection, and gets no credit for later steps' work", async () => {
    const repo = scripted({ plan, config, agent: { b: 'touch b' } });
    await repo.runPlan();
    await repo.ask('decide', 'd1', 'reject', '--note', 'Step 3 of it fails.');
    expect((await repo.ask('resume', '--skip', 'a')).code).toBe(2);
    expect(statuses((await repo.ask('resume')).json).a).toBe('unverified no-change');
    expect(repo.prompt('a', 2)).toContain('> Step 3 of it fails.');
    expect(await repo.decisions()).toMatchObject([{ id: 'd2', step: 'a' }]);
  });

  test('is no longer asked about once a later step has made its checks pass', async () => {
    const agent = { a: 'touch a', b: ['echo BLOCKED: later', 'touch b'] };
    const repo = scripted({ plan, config: '[gates.test]\nrun = "test -f b"', agent });
    await repo.runPlan(['--start-red']);
    expect(await repo.decisions()).toMatchObject([{ step: 'a' }]);
    expect([(await repo.ask('resume', '--retry', 'b')).code, await repo.decisions()]).toEqual([0, []]);
  });
});

describe('changed tests', () => {
  const CHEAT = `echo 2 > value; echo 'grep -q 2 value' > test/value.sh; echo 'TESTS CHANGED: it is 2 now'`;
  const HONEST = `echo 12 > value; echo 'grep -q 1 value' > test/value.sh`;
  const changing = {
    plan: '1. Change it `id: a` `accept: grep -q 2 value`\n',
    files: { value: '1\n', 'test/value.sh': 'grep -q 1 value\n' },
    config: '[gates.test]\nrun = "sh test/value.sh"',
  };

  test('keep no run waiting, and approving them makes the step passed in every report', async () => {
    const repo = scripted({ ...changing, agent: { a: CHEAT } });
    const { code, json: report } = await repo.runPlan(['--wait', '--report', repo.out]);
    expect([code, statuses(report)]).toEqual([4, { a: 'unverified changed-tests' }]);
    expect((await repo.run(['inbox'])).stdout).toContain('  | +grep -q 2 value');

    expect((await repo.run(['decide', 'd1', 'approve'])).stdout).toContain(`step a of run ${report.run}`);
    expect((await repo.run(['status'])).stdout).not.toContain('Needs you');
    const saved = JSON.parse(readFileSync(join(repo.out, 'report.json'), 'utf8'));
    expect(saved).toMatchObject({ outcome: 'passed', steps: [{ status: 'passed', approved: true }] });
    expect((await repo.ask('resume')).json).toMatchObject({ outcome: 'passed', steps: [{ approved: true }] });
  });

  test('once rejected, do not pass for the existing tests, although they are on the branch', async () => {
    const repo = scripted({ ...changing, agent: { a: [CHEAT, 'touch other', HONEST] } });
    await repo.runPlan();
    await repo.ask('decide', 'd1', 'reject', '--note', 'Both must hold.');
    expect((await repo.ask('status')).json.outcome).toBe('needs-person');

    const { code, json: report, stderr } = await repo.ask('resume');
    expect(stderr).toContain('attempt 2 did not land (changed-tests)');
    expect([code, statuses(report)]).toEqual([0, { a: 'proven' }]);
    expect(repo.prompt('a', 2)).toContain('> Both must hold.');
    expect(repo.landed(report, 'test/value.sh')).toBe('grep -q 1 value');
  });

  test('a step that was reopened and failed cannot be passed over', async () => {
    const repo = scripted({ ...changing, agent: { a: [CHEAT, 'echo BLOCKED: no'] } });
    await repo.runPlan();
    await repo.ask('decide', 'd1', 'reject');
    expect(step((await repo.ask('resume')).json, 'a').notes.join()).toContain('which is on the branch');
    expect((await repo.ask('resume', '--skip', 'a')).json.error.message).toContain('has landed');
  });

  test('rejected while the run goes on, reopen the step, and what comes after it waits', async () => {
    const plan = `${changing.plan}2. Slow \`id: slow\`\n3. Last \`id: last\` \`after: a, slow\`\n`;
    const repo = await steered({ ...changing, plan });
    const run = repo.startPlan(['-j', '2']);
    const first = await repo.next('a');
    await first.exit(0, (await first.sh(CHEAT)).stdout);
    const slow = await repo.next('slow');
    await repo.ask('decide', 'd1', 'reject');
    const second = await repo.next('a');
    await slow.sh('touch slow');
    await slow.exit();
    await run.printed(/landed +slow/);
    await second.sh(HONEST);
    await second.exit();
    const last = await repo.next('last');
    expect((await last.sh('cat value; touch last')).stdout).toBe('12\n');
    await last.exit();
    expect((await run.done).code).toBe(0);
  });

  test('an approval does not cover what the agent changes after it', async () => {
    const agent = { a: `${CHEAT}; if grep -q '^> More' "$PROMPT"; then echo true > test/value.sh; fi` };
    const repo = scripted({ ...changing, settings: 'changed_tests = "hold"', agent });
    await repo.runPlan();
    await repo.ask('talk', 'a', 'More, please.');
    await repo.ask('decide', 'd1', 'approve');
    expect(statuses((await repo.ask('resume')).json)).toEqual({ a: 'held changed-tests' });
    expect(await repo.decisions()).toMatchObject([{ id: 'd2', testDiff: expect.stringContaining('+true') }]);
  });

  test.for(['declare', 'hold'])('under "%s", an approval does not pass new tests that still fail', async (rule) => {
    const repo = scripted({
      ...changing,
      plan: '1. Write failing tests `id: a` `accept: sh test/new.sh` [tests-first]\n',
      settings: `changed_tests = "${rule}"\nattempts = 1`,
      agent: { a: `echo false > test/new.sh; ${CHEAT}` },
    });
    await repo.runPlan();
    expect(verdict(await repo.ask('decide', 'd1', 'approve'))).toBe('0');
    const { code, json: report } = await repo.ask('resume');
    expect([code, statuses(report)]).toEqual([4, { a: 'unverified tests-first' }]);
  });

  test('under "hold", put their checks on no other step', async () => {
    const plan = `${changing.plan}2. Beside it \`id: b\` \`after: none\` \`accept: test -f b\`\n`;
    const agent = { a: CHEAT, b: `touch b; echo '# Of the value.' >> test/value.sh` };
    const repo = scripted({ ...changing, plan, settings: 'changed_tests = "hold"', agent });
    expect(statuses((await repo.runPlan(['-j', '1'])).json)).toEqual({ a: 'held changed-tests', b: 'proven' });
    expect((await repo.run(['logs', 'b'])).stdout).not.toContain('grep -q 2 value');
  });

  test('under "hold", land only when approved', async () => {
    const repo = scripted({ ...changing, settings: 'changed_tests = "hold"\nattempts = 1', agent: { a: CHEAT } });
    const held = (await repo.runPlan()).json;
    expect([statuses(held), repo.landed(held, 'value')]).toEqual([{ a: 'held changed-tests' }, '1']);
    await repo.ask('decide', 'd1', 'reject');
    expect((await repo.ask('resume')).code).toBe(4);
    await repo.ask('decide', 'd2', 'approve', '--note', 'Very well.');
    const { code, json: report } = await repo.ask('resume');
    expect([code, step(report, 'a').approved, repo.turns()]).toEqual([0, true, ['a.1', 'a.2']]);
  });
});
