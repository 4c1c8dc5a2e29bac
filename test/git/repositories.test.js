import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planProject, step } from '../support/plan.js';
import { statuses } from '../support/project.js';
import { puppets } from '../support/puppet.js';

const oneStep = (accept, agent, more) =>
  planProject({
    plan: `1. A \`id: a\` \`accept: ${accept}\`\n`,
    agent: { a: agent },
    settings: 'attempts = 1',
    ...more,
  });

test('odd names, links and modes land as the agent left them', async () => {
  const names = ['-rf', ':(top)x', 'a\\b', 'caf\u00e9', 'cafe\u0301', 'new\nline', 'q"\'', 'star*', ' sp ace '];
  const repo = oneStep(
    'test -x plain -a ! -x tool -a -L was-file -a ! -L was-link -a -f opened/in',
    `for name in ${names.map((name) => `'${name.replace("'", "'\\''")}'`).join(' ')}; do echo new >> "./$name"; done
echo new > $'latin\\xe9'; chmod +x plain; chmod -x tool; rm was-file was-link opened
ln -s /nowhere was-file; echo real > was-link; mkdir opened; touch opened/in`,
    { name: 'my répo (1)', files: { 'new\nline': '', 'star*': '', plain: '', tool: '#!', 'was-file': '', opened: '' } },
  );
  symlinkSync('plain', join(repo.root, 'was-link'));
  repo.commit();
  const { json } = await repo.runPlan();
  expect(statuses(json)).toEqual({ a: 'proven' });
  for (const name of names) expect(repo.landed(json, name), name).toBe('new');
  expect(repo.git('ls-tree', '--name-only', json.branch)).toContain('"latin\\351"');
});

test.for([
  ['a linked worktree', ['worktree', 'add', '-q', '--detach', '../other']],
  ['a shallow clone', ['clone', '-q', '--depth=1', 'URL', '../other']],
  ['a sparse clone', ['clone', '-q', '--sparse', '.', '../other']],
  ['a clone that converts line endings', ['clone', '-q', '-c', 'core.autocrlf=true', '.', '../other']],
  ['a clone that borrows its objects', ['clone', '-q', '--shared', '.', '../other']],
])('in %s, a change lands whole and a stash is kept', async ([, make]) => {
  const repo = oneStep(
    'grep -x two far/away && git log',
    'echo idea > far/away; git stash -q; echo two > far/away; git commit -qam two',
    { files: { 'far/away': 'one\n', 'far/other': '' } },
  );
  repo.git(...make.map((word) => word.replace('URL', `file://${repo.root}`)));
  const cwd = join(repo.base, 'other');
  const { json } = await repo.runPlan([], { cwd });
  expect(statuses(json)).toEqual({ a: 'proven' });
  expect(repo.git('-C', cwd, 'diff', '--name-only', 'HEAD', json.branch)).toBe('far/away');
  expect(repo.git('-C', cwd, 'show', `refs/proofrun/${json.run}/a/1-stash-1:far/away`)).toBe('idea');
});

test.for([
  ['with a commit', 'git -C lib add .; git -C lib -c user.name=a -c user.email=a@b commit -qm one'],
  ['with no commit', ''],
])('a repository %s that takes the place of a file lands as its files', async ([, commit]) => {
  const repo = oneStep('true', `rm lib; git init -q lib; echo mine > lib/code; ${commit}`, { files: { lib: '' } });
  expect(repo.landedFiles((await repo.runPlan()).json)).toEqual(['lib/code']);
});

test('work that only a tag holds is kept', async () => {
  const repo = oneStep(
    'true',
    `git switch -q --detach; echo idea > a; git add a; git commit -qm a; git tag idea; git switch -q proofrun/work; touch b`,
  );
  const { json } = await repo.runPlan();
  expect(repo.git('show', `refs/proofrun/${json.run}/a/1-branch-1:a`)).toBe('idea');
});

test("one change's .gitattributes decides its own files' line endings, and no other's", async () => {
  const repo = planProject({
    plan: '- A `id: a` `accept: sh tools/script`\n- B `id: b` `accept: sh tools/script && test -f b`\n',
    agent: { a: `echo '* text eol=crlf' > tools/.gitattributes`, b: 'touch b; sh tools/script' },
    files: { 'tools/script': 'true\n' },
    settings: 'attempts = 1',
  });
  expect(statuses((await repo.runPlan(['-j', '1'])).json)).toEqual({ a: 'failed check', b: 'proven' });
});

test('a step whose work cannot be saved twice keeps both workspaces, and the pool stays usable', async () => {
  const repo = oneStep(
    'true',
    `echo '*.txt working-tree-encoding=UTF-16' > .gitattributes; echo abc > a.txt; cp "$OUT/turns" mine`,
  );
  const runs = [await repo.runPlan(), await repo.run(['resume', '--retry', 'a', '--json'])];
  const kept = runs.map(({ json }) => /kept in (.*)\.$/.exec(step(json, 'a').detail)[1]);
  expect(kept.map((folder) => readFileSync(join(folder, 'mine'), 'utf8').match(/a/g).length)).toEqual([1, 2]);
});

test("files that the agent's sparse checkout leaves out are not deleted", async () => {
  const files = { 'far/away': '', 'near/by': '', 'near/gone': '' };
  const repo = oneStep('true', 'git sparse-checkout set near; rm near/gone', { files });
  expect(repo.landedFiles((await repo.runPlan()).json)).toEqual(['far/away', 'near/by']);
});

test('a force-added file lands even if the repository already has its content', async () => {
  const repo = oneStep('true', 'touch a.log; git add -f a.log', {
    files: { '.gitignore': '*.log', empty: '' },
    settings: '# no sandbox',
  });
  expect(repo.landedFiles((await repo.runPlan()).json)).toEqual(['.gitignore', 'a.log', 'empty']);
});

test('work that a killed run left, and that cannot be saved, is named in the banner', async () => {
  const stage = await puppets();
  const repo = oneStep('true', '', { command: stage.argv(), writable: [stage.dir] });
  const killed = repo.startPlan();
  await (await stage.next()).sh(`echo '*.txt working-tree-encoding=UTF-16' > .gitattributes; echo abc > a.txt`);
  killed.child.kill('SIGKILL');
  await killed.done;
  const resumed = repo.start(['resume', '--json']);
  await (await stage.next()).exit();
  const [, kept] = /interrupted work on \S+\/a could not be saved.*kept in (.*)\.$/s.exec(
    (await resumed.done).json.banner[0],
  );
  expect(readFileSync(join(kept, 'a.txt'), 'utf8')).toBe('abc\n');
});

test('verify names a nested repository that has no commit', async () => {
  const repo = oneStep('true', '');
  repo.git('init', '-q', 'lib');
  const { code, stderr } = await repo.run(['verify', '--accept', 'true']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Remove lib/.git')]);
});
