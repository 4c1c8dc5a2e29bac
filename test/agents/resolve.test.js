import * as v from 'valibot';
import { afterEach, expect, test, vi } from 'vitest';
import { findAgents, reports, requireInstalled, resolveAgent } from '../../src/agents/resolve.ts';
import { configSchema } from '../../src/config/schema.ts';
import { scratch, writeFiles } from '../support/project.js';

afterEach(() => vi.unstubAllEnvs());

function checkout(files = {}) {
  const root = scratch();
  writeFiles(root, files);
  vi.stubEnv('PATH', `${root}/bin`);
  return { root, agent: (name, declared) => resolveAgent(name, v.parse(configSchema, { agents: declared }), root) };
}

const refusal = (message, hint) =>
  expect.objectContaining({
    message: expect.stringContaining(message),
    details: { hint: expect.stringContaining(hint) },
  });

test('a built-in agent needs no table, and a table can tune or rename one', () => {
  const { root, agent } = checkout();
  expect(agent('codex')).toEqual({ name: 'codex', adapter: 'codex', command: ['codex'], args: [] });
  expect(agent('claude', { claude: { model: 'm', command: ['./tools/claude'] } })).toMatchObject({
    adapter: 'claude',
    command: [`${root}/tools/claude`],
    model: 'm',
  });
  const quick = agent('quick', { quick: { use: 'codex', args: ['--oss'] } });
  expect(quick).toMatchObject({ name: 'quick', adapter: 'codex', command: ['codex'], args: ['--oss'] });
  expect(reports(quick)).toEqual({ cost: false, tokens: true });
});

test('the program and its script come from the checkout, and other files from the workspace', () => {
  const { root, agent } = checkout({ 'agent.py': '', 'notes.md': '', 'bin/local': '#!/bin/sh' });
  const commandOf = (...command) => agent('mine', { mine: { command } }).command;
  expect(commandOf('python3', '-u', 'agent.py', 'notes.md')).toEqual(['python3', '-u', `${root}/agent.py`, 'notes.md']);
  expect(commandOf('tee', 'notes.md')).toEqual(['tee', 'notes.md']);
  expect(commandOf('local')).toEqual([`${root}/bin/local`]);
});

test.each([
  ['cluade', {}, 'no agent named "cluade"', 'Did you mean "claude"?'],
  ['constructor', {}, 'no agent named', 'Known: claude'],
  ['a', { a: { use: 'codx' } }, 'not a built-in agent', 'Did you mean "codex"?'],
  ['a', { a: {} }, 'does not say what to run', 'command = '],
  ['a', { a: { command: ['x'], model: 'm' } }, 'sets a model', 'args'],
  ['gemini', {}, 'gemini is not on PATH', 'npm install -g @google/gemini-cli'],
  ['a', { a: { command: ['./gone.sh'] } }, 'gone.sh does not exist', '[agents.a]'],
  ['a', { a: { command: ['./plain.sh'] } }, 'not executable', 'chmod +x'],
])('%s with %j is refused', (name, declared, message, hint) => {
  const { agent } = checkout({ 'plain.sh': 'echo' });
  expect(() => requireInstalled(agent(name, declared))).toThrow(refusal(message, hint));
});

test('installed agents are found in order of preference', () => {
  checkout({ 'bin/gemini': '#!/bin/sh', 'bin/codex': '#!/bin/sh', 'bin/claude/folder': '', 'bin/opencode': 'text' });
  expect(findAgents()).toEqual(['codex', 'gemini']);
});
