import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { planProject } from '../support/plan.js';
import { project, statuses } from '../support/project.js';

const ROOT = join(import.meta.dirname, '../..');
const exec = async (cwd, program, args, env = process.env) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;

/** A repository with this checkout's files as they are now, committed or not. */
async function copyOfCheckout() {
  const copy = project();
  const files = await exec(ROOT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const path of files.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
    mkdirSync(dirname(join(copy.root, path)), { recursive: true });
    cpSync(join(ROOT, path), join(copy.root, path));
  }
  copy.commit();
  return copy;
}

test.for([
  [
    'a tarball',
    async ({ base }) => {
      // The tests' own build is packed as it is, since building again would pull it from under the other tests.
      const copy = await copyOfCheckout();
      cpSync(join(ROOT, 'dist'), join(copy.root, 'dist'), { recursive: true });
      const name = await exec(copy.root, 'npm', ['pack', '--silent', '--ignore-scripts', '--pack-destination', base]);
      return join(base, name.trim().split('\n').at(-1));
    },
  ],
  ['a git URL', async () => `git+file://${(await copyOfCheckout()).root}`],
])('installed from %s, it runs a plan, audits and offers its library', async ([, source], context) => {
  if (!process.env.PROOFRUN_TEST_INSTALL) context.skip('downloads packages; set PROOFRUN_TEST_INSTALL=1');
  const repo = planProject({ plan: '1. A `id: a` `accept: test -f a`\n', agent: { a: 'touch a' } });
  const app = join(repo.base, 'app');
  repo.write({ '../app/package.json': '{}', '../app/a.test.js': "require('node:test').test('a', () => {});" });
  await exec(app, 'npm', ['install', await source(repo)]);

  const proofrun = (cwd, ...args) =>
    exec(cwd, join(app, 'node_modules/.bin/proofrun'), [...args, '--json'], repo.env).then(JSON.parse);
  expect(statuses(await proofrun(repo.root, 'run', 'plan.md'))).toEqual({ a: 'proven' });
  expect(await proofrun(app, 'audit')).toMatchObject({ tests: 1, findings: [] });
  expect(await exec(app, process.execPath, ['-p', "typeof require('proofrun/testing').waitFor"])).toBe('function\n');
  expect(existsSync(join(app, 'node_modules/@temporalio'))).toBe(false);
  expect(existsSync(join(app, 'node_modules/proofrun/dist/THIRD-PARTY-NOTICES.txt'))).toBe(true);
});
