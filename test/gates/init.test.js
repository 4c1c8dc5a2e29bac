import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/gates/load-config.ts';
import { project, scratch, statuses, writeFiles } from '../support/project.js';

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, devDependencies: { x: '1' }, ...more });
const VENV = 'python3 -m venv --system-site-packages .venv';
const PIP = `${VENV} && .venv/bin/python -m pip install`;

function found(files) {
  const root = scratch();
  writeFiles(root, files);
  const { setup, gates } = loadConfig(root);
  const lines = Object.entries(gates).map(([name, { run, tier, after }]) =>
    [`${tier} ${name}: ${run}`, ...after].join(' < '),
  );
  return [setup.run, ...lines];
}

test.each([
  [
    'npm',
    {
      'package.json': `\uFEFF${manifest({ test: 'vitest', lint: 'eslint', build: 'vite build', dev: 'vite' })}`,
      'package-lock.json': '',
    },
    ['npm ci', 'full build: npm run build', 'fast test: npm test', 'full lint: npm run lint'],
  ],
  [
    'a pnpm library, whose tests need its build',
    { 'package.json': manifest({ test: 'x', build: 'tsc' }, { main: 'dist' }), 'pnpm-lock.yaml': '' },
    ['pnpm install --frozen-lockfile', 'fast build: pnpm run build', 'fast test: pnpm test < build'],
  ],
  [
    'yarn 1',
    { 'package.json': manifest({ test: 'react-scripts test' }), 'yarn.lock': '' },
    ['yarn install --frozen-lockfile', 'fast test: CI=true yarn test'],
  ],
  [
    'yarn 4',
    { 'package.json': manifest({}, { packageManager: 'yarn@4.1.0' }), 'yarn.lock': '' },
    ['yarn install --immutable'],
  ],
  [
    'bun',
    { 'package.json': manifest({ test: 'x' }), 'bun.lock': '' },
    ['bun install --frozen-lockfile', 'fast test: bun run test'],
  ],
  [
    'scripts that are no checks',
    { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1', lint: 'eslint --fix .' }) },
    ['npm install --no-package-lock'],
  ],
  ['a Cargo workspace', { 'Cargo.toml': '[workspace]' }, ['cargo fetch', 'fast test: cargo test --workspace']],
  [
    'Go',
    { 'go.mod': '' },
    [
      'go mod download && (go test -exec=true ./...; go vet ./...; true)',
      'fast test: go test ./...',
      'full vet: go vet ./...',
    ],
  ],
  [
    'a Python package',
    { 'pyproject.toml': '[project]\nname = "a"\n[project.optional-dependencies]\ntest = ["pytest"]\n[tool.ruff]' },
    [
      `${PIP} -e '.[test]' pytest ruff`,
      'fast test: python3 -m pytest --continue-on-collection-errors',
      'full lint: python3 -m ruff check',
    ],
  ],
  [
    'uv',
    { 'pyproject.toml': '[tool.pytest]', 'uv.lock': '' },
    ['uv sync --locked', 'fast test: uv run --locked python -m pytest --continue-on-collection-errors'],
  ],
  [
    'unittest',
    { 'pyproject.toml': '', 'tests/test_a.py': 'import unittest' },
    [VENV, 'fast test: python3 -m unittest discover -s tests'],
  ],
  [
    'tests that unittest would pass over',
    { 'requirements.txt': '', 'tests/test_a.py': 'from unittest import mock\ndef test_a(): pass' },
    [`${PIP} -r requirements.txt pytest`, 'fast test: python3 -m pytest --continue-on-collection-errors'],
  ],
  [
    'Make',
    { Makefile: 'test := 1\nall check: x\nlint:\n' },
    [undefined, 'fast test: make check', 'full lint: make lint'],
  ],
  [
    'two languages and a make file that wraps them',
    { 'package.json': '{"scripts":{"test":"x"}}', 'Cargo.toml': '', Makefile: 'test:\nlint:' },
    ['cargo fetch', 'fast node-test: npm test', 'fast cargo-test: cargo test', 'full lint: make lint'],
  ],
  ['nothing', {}, [undefined]],
])('finds the setup and the gates of %s', (_, files, expected) => {
  expect(found(files)).toEqual(expected);
});

test('a broken manifest is named', () => {
  expect(() => found({ 'package.json': '{' })).toThrow('package.json is broken');
});

test('check does the same before and after init, which shows what it wrote and never overwrites', async () => {
  const repo = project({ Makefile: 'test:\n\ttrue\nlint:\n\tfalse\n', 'sub/a': '' });
  const check = async () => statuses((await repo.run(['check', '--json'])).json);
  expect(await check()).toEqual({ test: 'passed', lint: 'failed check' });
  expect(repo.exists('proofrun.toml')).toBe(false);

  const { code, stdout } = await repo.run(['init'], { cwd: join(repo.root, 'sub') });
  expect(code).toBe(0);
  expect(stdout).toContain(repo.read('proofrun.toml'));
  expect(await check()).toEqual({ test: 'passed', lint: 'failed check' });

  repo.write({ 'proofrun.toml': '# mine' });
  expect(await repo.run(['init'])).toMatchObject({ code: 2, stderr: expect.stringContaining('already exists') });
  expect(repo.read('proofrun.toml')).toBe('# mine');
});

test('a proofrun.toml that is a dead link is not taken for no file', async () => {
  const repo = project({ Makefile: 'test:\n' });
  symlinkSync('gone', join(repo.root, 'proofrun.toml'));
  expect(await repo.run(['check'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot read proofrun.toml'),
  });
});
