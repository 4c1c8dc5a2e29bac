import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, project } from '../support/project.js';
import { steered } from './support.js';

async function mcpClient({ root, env }, more = {}) {
  const child = spawn(process.execPath, [BIN, 'mcp'], { cwd: root, env: { ...env, ...more } });
  onTestFinished(() => child.kill());
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  async function rpc(method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
    return JSON.parse((await lines.next()).value).result;
  }
  await rpc('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 't', version: '1' } });
  return {
    tools: (await rpc('tools/list', {})).tools.map(({ name }) => name),
    call: async (name, args = {}) => {
      const { content, isError } = await rpc('tools/call', { name, arguments: args });
      return isError ? { refused: content[0].text } : JSON.parse(content[0].text);
    },
  };
}

test('outside a run it offers check, verify and the read verbs, even to a coding agent', async () => {
  const repo = project({ 'proofrun.toml': '[run]\nsandbox = false\n[gates.has]\nrun = "test -f a"' });
  const { tools, call } = await mcpClient(repo, { CLAUDECODE: '1' });
  expect(tools).toEqual(['status', 'inbox', 'trail', 'agents', 'check', 'verify']);
  expect((await call('check')).outcome).toBe('failed');
  expect((await call('status')).outcome).toBe('failed');
  expect((await call('check', { gates: ['--force'] })).refused).toContain('--force');
  repo.write({ a: '' });
  expect((await call('check', { gates: ['has'] })).outcome).toBe('passed');
  expect(await call('verify', { accept: ['test -f a'] })).toMatchObject({ kind: 'verify', outcome: 'passed' });
});

test("in a run it offers the agent's verbs, under that turn's capability", async () => {
  const repo = await steered({ plan: '1. Do it `id: a` `accept: true`\n' });
  repo.startPlan();
  const { PROOFRUN_BUS, PROOFRUN_CAPABILITY } = (await repo.next('a')).env;
  const { tools, call } = await mcpClient(repo, { PROOFRUN_BUS, PROOFRUN_CAPABILITY });
  expect(tools).toEqual(['status', 'inbox', 'trail', 'agents', 'talk', 'wait', 'ask', 'add-step']);
  const { id } = await call('ask', { question: 'Which?', options: ['This', 'That'] });
  const answer = call('inbox', { wait: true });
  await repo.ask('decide', id, 'that');
  expect((await answer).messages).toMatchObject([{ identity: 'human', decision: id, text: 'That' }]);
  expect((await call('add-step', { id: 'x', text: 'x' })).refused).toContain('not-backed');
});
