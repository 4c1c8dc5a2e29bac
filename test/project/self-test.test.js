import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';

const ROOT = join(import.meta.dirname, '../..');

test('every test folder is in a step of the self-test plan, which never calls a proofrun from PATH', async () => {
  const { json } = await project().run(['plan', join(ROOT, 'self-test.md'), '--json']);
  const checks = json.steps.flatMap((step) => step.checks);
  const named = new Set(checks.flatMap((command) => command.split(' ')));
  const folders = readdirSync(join(ROOT, 'test'), { recursive: true })
    .filter((path) => path.endsWith('.test.js') && !path.includes('fixtures/'))
    .map((path) => `test/${path.split('/')[0]}/`);

  expect([...new Set(folders)].filter((folder) => !named.has(folder))).toEqual([]);
  expect([...named].filter((word) => word.startsWith('test/') && !folders.includes(word))).toEqual([]);
  expect(named.has('proofrun')).toBe(false);
});

test('every declared mutant still finds its one place', () => {
  const { mutant } = parse(readFileSync(join(ROOT, 'mutants/identity.toml'), 'utf8'));
  const stale = mutant.filter(({ file, find }) => readFileSync(join(ROOT, file), 'utf8').split(find).length !== 2);
  expect([mutant.length > 0, stale.map(({ id }) => id)]).toEqual([true, []]);
});
