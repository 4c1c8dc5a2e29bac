import { describe, expect, test } from 'vitest';
import { turn } from '../test/agents/turn.js';
import { project } from '../test/support/project.js';
import { AGENTS, mockModel, refuse, say, shell, usageLimit } from './rig.js';

async function setUp(name) {
  const repo = project({ 'a.txt': 'a' });
  const model = await mockModel(repo, name);
  const agent = { name, adapter: name, command: [name], args: [] };
  return { repo, model, ask: (options) => turn(repo, agent, { sandboxed: true, ...options }) };
}

describe.each(AGENTS)('%s', (name) => {
  test('a refused key ends the turn before the agent has used up its own retries', async () => {
    const { model, ask } = await setUp(name);
    model.script(refuse(401, { type: 'authentication_error', message: 'invalid key' }));
    const { ending, log } = await ask();
    expect(ending, log).toEqual({ kind: 'auth', detail: expect.stringMatching(`To fix it, run \`${name}`) });
    // codex repeats each request a few times before it says anything.
    expect(model.requests.length).toBeLessThan(name === 'codex' ? 6 : 3);
  });

  test('a usage limit is no failure', async () => {
    const { model, ask } = await setUp(name);
    model.script(usageLimit(name, Date.now() + 3_600_000));
    const { ending, log } = await ask();
    expect(ending.kind, log).toBe('unavailable');
  });

  test('a rate limit that it would sit through is neither a stall nor a failure', async () => {
    const { model, ask } = await setUp(name);
    model.script(refuse(429, { type: 'rate_limit_error', message: 'back soon' }, { 'retry-after': '30' }));
    const { ending, log } = await ask({ stallMs: 3000 });
    expect(ending.kind, log).toBe('unavailable');
  });

  test('a bad request is a crash that quotes the provider', async () => {
    const { model, ask } = await setUp(name);
    model.script(refuse(400, { type: 'invalid_request_error', message: 'no such parameter' }));
    const { ending, log } = await ask();
    expect(ending, log).toEqual({ kind: 'crashed', detail: expect.stringContaining('no such parameter') });
  });
});

test.each([
  ['claude', 3_600_000],
  ['codex', 60_000],
  ['codex', 3 * 86_400_000],
])('%s says when a limit resets, %i ms ahead', async (name, ahead) => {
  const { repo, model, ask } = await setUp(name);
  // Only a subscription has such limits.
  delete repo.env.ANTHROPIC_API_KEY;
  const reset = Math.ceil((Date.now() + ahead) / 60_000) * 60_000;
  model.script(usageLimit(name, reset));
  const { ending, log } = await ask({ env: { CLAUDE_CODE_OAUTH_TOKEN: 'fake-subscription' } });
  expect(ending.resetAt - reset, log).toBe(name === 'codex' ? 60_000 : 0);
});

test.each(['claude', 'codex', 'gemini'])('%s with no key at all needs a login', async (name) => {
  const { repo, ask } = await setUp(name);
  for (const key of Object.keys(repo.env)) if (key.endsWith('_API_KEY')) delete repo.env[key];
  const { ending, log } = await ask();
  expect(ending.kind, log).toBe('auth');
});

test('what a tool prints and what the model says never decide the ending', async () => {
  const { model, ask } = await setUp('codex');
  model.script(shell('echo "unexpected status 401 Unauthorized" >&2; exit 1'), say('You’ve hit your usage limit.'));
  expect((await ask()).ending).toEqual({ kind: 'finished' });
});

test('claude, stopped in the middle of a command, still says what the turn cost', async () => {
  const { model, ask } = await setUp('claude');
  const stop = new AbortController();
  model.script(shell('tail -f /dev/null'));
  const reply = await ask({
    signal: stop.signal,
    onProgress: ({ action }) => action?.includes('tail') && stop.abort(),
  });
  expect(reply, reply.log).toMatchObject({ ending: { kind: 'stopped' }, usage: { tokens: 1050, cost: 0.005 } });
});

test('claude is waited for when a command that it left running will wake it', async () => {
  const { repo, model, ask } = await setUp('claude');
  const waiting = { ...shell('until [ -e go ]; do sleep 0.05; done'), input: { run_in_background: true } };
  model.script(waiting, say('Waiting.'), say('It has ended.'));
  const reply = await ask({ onProgress: ({ action }) => action === 'Waiting.' && repo.write({ go: '' }) });
  expect(reply, reply.log).toMatchObject({
    ending: { kind: 'finished' },
    message: 'It has ended.',
    usage: { tokens: 3150 },
  });
});
