import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { markdown } from './support.js';

const folder = (files) => project(files, { git: false });
const REFUNDS = markdown(
  '# Refunds\n\n1. Model it ´id: model´ ´accept: touch ran´\n2. Say "<b>" ´id: end´ [approval]\n',
);

test('plan shows the steps outside any repository, and runs nothing', async () => {
  const here = folder({ 'my plän.md': REFUNDS });
  expect(await here.run(['plan', 'my plän.md'])).toMatchObject({
    code: 0,
    stderr: '',
    stdout: `Refunds
native plan, 2 steps

model  Model it
    check    touch ran
end  Say "<b>"  [approval]
    after    model

1 step with no check will be judged on the gates and on any --accept.
`,
  });
  expect(here.exists('ran')).toBe(false);
});

test('--json and --format mermaid give the same graph', async () => {
  const here = folder({ 'plan.md': REFUNDS });
  expect((await here.run(['plan', 'plan.md', '--json'])).json).toMatchObject({
    dialect: 'native',
    warnings: [],
    steps: [
      { id: 'model', title: 'Model it', after: [], checks: ['touch ran'], done: false },
      { id: 'end', after: ['model'], checks: [] },
    ],
  });
  expect((await here.run(['plan', 'plan.md', '--format', 'mermaid'])).stdout).toBe(
    'flowchart TD\n  s1["model: Model it"]\n  s2["end: Say #34;#60;b#62;#34;"]\n  s1 --> s2\n',
  );
});

test('commands that were left are shown with the reason, and warnings with their lines', async () => {
  const here = folder({ 'plan.md': markdown('### Task 1: Ship\nRun: ´git push´\n## Later\n- [ ] a\n- [ ] b\n') });
  const { stdout, stderr } = await here.run(['plan', 'plan.md']);
  expect(stdout).toContain('left     git push  (may change things)');
  expect(stderr).toBe('warning: plan.md:4: a box outside any task is not read as a step (also on line 5)\n');
  expect((await here.run(['plan', 'plan.md', '--dialect', 'plain', '--json'])).json.steps).toHaveLength(2);
});

test('a refusal points at the place', async () => {
  const here = folder({ 'docs/plan.md': markdown('\uFEFF1. A ´id: a´\r\n2. B ´id: a´\r\n') });
  expect(await here.run(['plan', 'docs/plan.md'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: `error: duplicate id "a"
 --> docs/plan.md:2:6
2 | 2. B \`id: a\`
  |      ^
The step on line 1 has it too. Rename one of them.
`,
  });
});

test.each([
  ['a missing file', REFUNDS, ['plna.md'], 'the plan plna.md does not exist\nDid you mean "plan.md"?'],
  ['a path through a file', REFUNDS, ['plan.md/x'], 'does not exist'],
  ['a folder with no plan', REFUNDS, ['.'], 'is not a plan'],
  ['an unknown dialect', REFUNDS, ['plan.md', '--dialect', 'speckit'], 'Did you mean "spec-kit"?'],
  ['the wrong dialect', REFUNDS, ['plan.md', '--dialect', 'gsd'], 'The steps of a gsd plan are <task> tags'],
  ['Latin-1', Buffer.from('1. café', 'latin1'), ['plan.md'], 'not UTF-8'],
  ['UTF-16', Buffer.from('1. cafe', 'utf16le'), ['plan.md'], 'not UTF-8'],
  ['a huge file', 'x'.repeat(5 * 1024 * 1024 + 1), ['plan.md'], '5 MB'],
  [
    'deep nesting',
    Array.from({ length: 60 }, (_, n) => `${'  '.repeat(n)}- [ ] a\n`).join(''),
    ['plan.md'],
    'nested too deeply',
  ],
])('%s is refused', async (_, content, args, message) => {
  const { code, stderr } = await folder({ 'plan.md': content }).run(['plan', ...args]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
});

test('a phase folder is one plan, and a summary marks a file as done', async () => {
  const task = '---\nwave: 1\n---\n<task><name>Work</name></task>\n';
  const here = folder({
    'p/01-01-PLAN.md': task,
    'p/01-01-SUMMARY.md': '',
    'p/01-02-PLAN.md': task,
    'p/01-CONTEXT.md': 'Why',
  });
  expect((await here.run(['plan', 'p', '--json'])).json).toMatchObject({
    steps: [
      { id: '01-01.1', done: true, file: join(here.root, 'p/01-01-PLAN.md') },
      { id: '01-02.1', done: false },
    ],
    documents: [join(here.root, 'p/01-CONTEXT.md')],
  });
});

test("agents get the plan's own documents, and nothing from outside the repository", async () => {
  const here = project({
    'README.md': '',
    'docs/money.md': '',
    'change/tasks.md': 'See [money](../docs/money.md), [x](../../private.md) and README.md.\n\n- [ ] Work',
    'change/design.md': '',
    'change/notes.md': '',
    'change/research.md': 'x'.repeat(300_000),
    'change/specs/pay/spec.md': '',
    'plans/refunds-plan.md': '- [ ] Work',
    'plans/refunds-design.md': '',
    'plans/search-design.md': '',
  });
  here.write({ '../private.md': 'secret' });
  symlinkSync(join(here.base, 'private.md'), join(here.root, 'change/proposal.md'));
  const shown = async (path) => {
    const { documents, warnings } = (await here.run(['plan', path, '--json'])).json;
    return [...documents.map((document) => relative(here.root, document)), ...warnings.map(({ message }) => message)];
  };
  expect(await shown('change')).toEqual([
    'change/design.md',
    'change/specs/pay/spec.md',
    'docs/money.md',
    expect.stringContaining('leaves out research.md'),
  ]);
  expect(await shown('plans/refunds-plan.md')).toEqual(['plans/refunds-design.md']);
});
