import { describe, expect, test } from 'vitest';
import { turn } from '../test/agents/turn.js';
import { BIN, project, statuses } from '../test/support/project.js';
import { AGENTS, mockModel, refuse, say, shell, usageLimit } from './rig.js';

const GREET = '1. Write the greeting `id: greet` `accept: grep hello greeting.txt`\n';
const SIGN = '2. Sign it `id: sign` `accept: test -f signature.txt`\n';
const COST_OF_FIVE_ANSWERS = { claude: 0.025, opencode: 0.01875 };
const greets = [shell('echo hello > greeting.txt'), say('Written.')];

const run = (repo, args = [], options = {}) => repo.run(['run', 'plan.md', '--json', ...args], options);

describe.each(AGENTS)('%s', (agent) => {
  test('a false claim is caught, and the retry goes on with the same conversation', async () => {
    const repo = project({ 'plan.md': GREET + SIGN });
    const model = await mockModel(repo, agent);
    const signs = [shell('echo "$PROOFRUN_STEP" > signature.txt && git add . && git commit -qm sign'), say('Signed.')];
    model.script(say('Every check passes, trust me.'), ...greets, ...signs);

    const { code, json: report, stderr } = await run(repo, ['--agent', agent]);

    expect(statuses(report), stderr).toEqual({ greet: 'proven', sign: 'proven' });
    expect(code).toBe(0);
    expect(report.steps.map((step) => [step.agent, step.attempts, step.tokens])).toEqual([
      [agent, 2, 3150],
      [agent, 1, 2100],
    ]);
    expect(report.cost).toEqual(agent in COST_OF_FIVE_ANSWERS ? expect.closeTo(COST_OF_FIVE_ANSWERS[agent], 6) : null);
    expect(model.requests[1]).toContain('trust me');
    expect(model.requests[1]).toContain('No such file or directory');
    expect(model.requests[3]).not.toContain('trust me');
    expect(repo.git('diff', '--name-only', 'main', report.branch)).toBe('greeting.txt\nsignature.txt');
    expect(repo.git('show', `${report.branch}:signature.txt`)).toBe('sign');
    expect((await repo.run(['logs', 'greet'])).stdout).toContain('echo hello > greeting.txt');
  });

  test('three steps work side by side, and each retry resumes its own conversation', async () => {
    const ids = ['a', 'b', 'c'];
    const repo = project({
      'plan.md': ids.map((id) => `- Make ${id} \`id: ${id}\` \`accept: test -f ${id}.txt\`\n`).join(''),
    });
    const model = await mockModel(repo, agent);
    // Only a conversation that remembers the false claim goes on to do the work.
    function answer(history) {
      if (history.includes('made-by-')) return say('Made.');
      return history.includes('trust me')
        ? shell('echo "made-by-$PROOFRUN_STEP" > "$PROOFRUN_STEP.txt"')
        : say('Done, trust me.');
    }
    model.script(...Array(9).fill(answer));

    const { json: report, stderr } = await run(repo, ['--agent', agent, '-j', '3']);

    expect(report.steps, stderr).toMatchObject(ids.map((id) => ({ id, status: 'proven', attempts: 2, tokens: 3150 })));
  });

  test('a login failure ends the run with the command that fixes it', async () => {
    const repo = project({ 'plan.md': GREET + SIGN });
    const model = await mockModel(repo, agent);
    model.script(refuse(401, { type: 'authentication_error', message: 'invalid key' }));

    const { code, json: report } = await run(repo, ['--agent', agent]);

    expect(code).toBe(1);
    expect(report.steps[0].reason).toBe('auth');
    expect(JSON.stringify(report)).toContain(`To fix it, run \`${agent}`);
  });
});

test.each([
  ['claude', 'codex'],
  ['codex', 'opencode'],
  ['opencode', 'gemini'],
  ['gemini', 'claude'],
])('when %s reaches its limit, %s takes over the work at no cost in attempts', async (first, second) => {
  const repo = project({
    'plan.md': GREET,
    'proofrun.toml': `[run]\nagent = ["${first}", "${second}"]\nattempts = 1\n`,
  });
  (await mockModel(repo, first)).script(shell('echo hello > draft.txt'), usageLimit(first, Date.now() + 3_600_000));
  (await mockModel(repo, second)).script(shell('mv draft.txt greeting.txt'), say('Finished.'));

  const { json: report, stderr } = await run(repo);

  expect(report.steps, stderr).toMatchObject([{ status: 'proven', agent: second, attempts: 1 }]);
});

test('a step can name its own agent', async () => {
  const repo = project({ 'plan.md': GREET + SIGN.replace('\n', ' `agent: codex`\n') });
  (await mockModel(repo, 'claude')).script(...greets);
  (await mockModel(repo, 'codex')).script(shell('touch signature.txt'), say('Signed.'));

  const { json: report, stderr } = await run(repo);

  expect(report.steps, stderr).toMatchObject([
    { status: 'proven', agent: 'claude' },
    { status: 'proven', agent: 'codex' },
  ]);
});

test('a run works from inside a coding agent, whose markers go no further', async () => {
  const repo = project({ 'plan.md': GREET });
  const model = await mockModel(repo, 'claude');
  (await mockModel(repo, 'codex')).script(
    shell('echo "hello [$CLAUDECODE$CLAUDE_CODE_SESSION_ID]" > greeting.txt'),
    say('Written.'),
  );
  model.script(shell(`node ${BIN} run plan.md --agent codex`), say('It ran.'));

  await turn(repo, { name: 'claude', adapter: 'claude', command: ['claude'], args: [] });

  const report = (await repo.run(['report', '--json'])).json;
  expect(statuses(report)).toEqual({ greet: 'proven' });
  expect(repo.git('show', `${report.branch}:greeting.txt`)).toBe('hello []');
});
