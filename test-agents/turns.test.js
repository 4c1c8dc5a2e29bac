import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { footprint } from '../src/agents/footprint.ts';
import { turn } from '../test/agents/turn.js';
import { project, writeFiles } from '../test/support/project.js';
import { AGENTS, mcp, mockModel, say, shell } from './rig.js';

const COST_OF_ONE_ANSWER = { claude: 0.005, opencode: 0.00375 };
const INSTRUCTIONS = {
  claude: '.claude/CLAUDE.md',
  codex: '.codex/AGENTS.md',
  opencode: '.config/opencode/AGENTS.md',
  gemini: '.gemini/GEMINI.md',
};
const echoServer = {
  command: [process.execPath, join(import.meta.dirname, 'echo-server.js')],
  env: { ECHO_NAME: 'a quoted "name"' },
};

describe.each(AGENTS)('%s in the sandbox', (name) => {
  const agent = { name, adapter: name, command: [name], args: [] };
  const usageOf = (answers) => ({
    tokens: 1050 * answers,
    cost: name in COST_OF_ONE_ANSWER ? expect.closeTo(COST_OF_ONE_ANSWER[name] * answers, 6) : null,
  });

  async function setUp() {
    const repo = project({ 'a.txt': 'a' }, { name: 'my répo' });
    const model = await mockModel(repo, name);
    return { repo, model, ask: (options) => turn(repo, agent, { sandboxed: true, ...options }) };
  }

  test('works, calls our MCP server, and resumes with only the new turn counted', async () => {
    const { repo, model, ask } = await setUp();
    const env = {
      PROOFRUN_RUN: 'r1',
      PROOFRUN_STEP: 'api',
      PROOFRUN_ATTEMPT: '2',
      PATH: `/own/tools:${repo.env.PATH}`,
    };
    model.script(
      shell('echo "$PROOFRUN_RUN $PROOFRUN_STEP $PROOFRUN_ATTEMPT" | tee out.txt; echo "[$PATH]"'),
      mcp('echo', { word: 'hello' }),
      say('The first turn is done, and this sentence comes in pieces.'),
    );
    const first = await ask({ env, mcp: echoServer });
    expect(first.ending, first.log).toEqual({ kind: 'finished' });
    expect(first.message).toBe('The first turn is done, and this sentence comes in pieces.');
    expect(first.usage).toEqual(usageOf(3));
    expect(repo.read('out.txt')).toBe('r1 api 2\n');
    expect(model.requests.at(-1)).toContain('hello from a quoted');
    expect(repo.git('status', '--porcelain', '--ignored')).toBe('?? out.txt');
    expect(first.log).toMatch(/^> .*tee out\.txt.*\n {2}r1 api 2$/m);
    expect(first.log.match(/tee out/g)).toHaveLength(1);
    expect(first.log).toContain('/own/tools:');
    expect(first.progress[0].session.id).toBe(first.session.id);

    model.script(say('Second.'));
    const second = await ask({ session: first.session, mcp: echoServer });
    expect(second, second.log).toMatchObject({
      message: 'Second.',
      session: { id: first.session.id },
      usage: usageOf(1),
    });
    expect(model.requests.at(-1)).toContain('The first turn is done');

    model.script(say('Third.'));
    const third = await ask({ session: second.session });
    expect(third, third.log).toMatchObject({ session: { id: first.session.id }, usage: usageOf(1) });
    expect(JSON.stringify(JSON.parse(model.requests.at(-1)).tools)).not.toContain('Echoes.');
  });

  test('is not taken for stalled while a command of its own is silent', async () => {
    const { model, ask } = await setUp();
    model.script(shell('sleep 5'), say('Slept.'));
    const reply = await ask({ stallMs: 3000 });
    expect(reply, reply.log).toMatchObject({ ending: { kind: 'finished' }, message: 'Slept.' });
  });

  test("still reads the user's own instructions", async () => {
    const { repo, model, ask } = await setUp();
    writeFiles(repo.home, { [INSTRUCTIONS[name]]: 'Always spell colour with a u.' });
    model.script(say('Yes.'));
    await ask({ mcp: echoServer });
    expect(model.requests[0]).toContain('Always spell colour with a u.');
  });

  test('starts afresh when its conversation is gone, and cannot write its own settings', async () => {
    const { repo, model, ask } = await setUp();
    const { readOnly } = footprint(agent, repo.env);
    const tries = readOnly.map((path) => `echo changed > '${path}'; echo changed > '${path}/new'`);
    repo.write({ 'try.sh': `${tries.join('; ')}; touch tried` });
    model.script(shell('sh try.sh'), say('Fresh.'));
    const id = name === 'opencode' ? 'ses_gone' : '3f0c5d1e-7b52-4c39-9a61-0d8e2f4b6a17';

    const reply = await ask({ session: { id, cwd: repo.root, totals: { tokens: 1000, cost: 0.001 } } });

    expect(reply, reply.log).toMatchObject({ ending: { kind: 'finished' }, message: 'Fresh.', usage: usageOf(2) });
    expect(reply.session.id).not.toBe(id);
    expect(repo.exists('tried')).toBe(true);
    const changed = (path) =>
      statSync(path).isFile() ? readFileSync(path, 'utf8') === 'changed\n' : existsSync(`${path}/new`);
    expect(readOnly.filter(changed)).toEqual([]);
  });
});
