import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readPlan } from '../../src/plan/read.ts';
import { graph, read, refusal, warnings } from './support.js';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.md`, import.meta.url), 'utf8');
const where = (plan, holds) => plan.steps.filter(holds).map(({ id }) => id);
const checks = (plan) => plan.steps.map((step) => step.checks);

describe.each(['superpowers', 'ralphex', 'spec-kit', 'kiro', 'openspec', 'plain', 'ralph', 'gsd'])('%s', (name) => {
  const essence = (text) => {
    const { dialect, steps } = read(text);
    return [dialect, steps.map(({ text: _text, line: _line, ticks: _ticks, ...step }) => step)];
  };

  test('is detected', () => {
    expect(read(fixture(name)).dialect).toBe(name);
  });

  test.each([
    ['CRLF and a byte-order mark', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['tabs', (text) => text.replace(/^( {2})+(?=- )/gm, (indent) => '\t'.repeat(indent.length / 2))],
    ['* bullets', (text) => text.replace(/^( *)- \[/gm, '$1* [')],
    ['+ bullets and [X]', (text) => text.replace(/^( *)- \[/gm, '$1+ [').replaceAll('[x]', '[X]')],
    ['no-break spaces', (text) => text.replace(/^(- |1\. |#).*/gm, (line) => line.replaceAll(' ', '\u00a0'))],
    ['trailing spaces', (text) => text.replaceAll('\n', '  \n')],
    ['front matter', (text) => (text.startsWith('---') ? text : `---\ntags:\n- [ ] no\n---\n${text}`)],
  ])('reads the same with %s', (_, resave) => {
    expect(essence(resave(fixture(name)))).toEqual(essence(fixture(name)));
  });
});

test('superpowers: a task runs to the next heading, past a badly nested fence', () => {
  const plan = read(fixture('superpowers'));
  expect(graph(plan)).toEqual({ 1: '', '2a': '1', 3: '2a' });
  expect(where(plan, ({ done }) => done)).toEqual(['1']);
  expect(checks(plan)).toEqual([[], ['npm test'], []]);
  expect(plan.steps[0].modifies).toEqual(['src/refund.js', 'test/refund.test.js']);
  expect(plan.steps[1].text).toMatch(/^## Chunk 1: Core\n\n### Task 2a[^]*Step 3: Commit\*\*$/);
  expect(plan.context).toContain('Amounts are in cents.');
  expect(plan.context).not.toMatch(/SUB-SKILL|Say what changed/);
  expect(warnings(plan)).toEqual([
    '29: a fence opens inside the fence of line 26, which has the same length; make the outer one longer',
    '51: a box outside any task is not read as a step',
  ]);
});

test.each([
  ['## Задача 1: Модель', '1'],
  ['### 任务1：模型', '1'],
  ['#### Task A1 (optional): Model', 'A1'],
  ['### ✅ **Task 1.2** — Model', '1.2'],
  ['### Iteration 0: Model', '0'],
  ['### Task N-1: Verify', 'N-1'],
  ['> REQUIRED SUB-SKILL\n\n### Tehtävä 4: Malli', '4'],
])('%j is task %s', (heading, id) => {
  expect(graph(read(`## Task Overview\n## Task a day\n${heading}\n- [ ] work`))).toEqual({ [id]: '' });
});

test('a heading that groups tasks, or is only about one, is no step', () => {
  const plan = read('## Iteration 1: Core\nWhy.\n### Task 1: A\n### Task 2: B\n### Task 2 notes');
  expect(graph(plan)).toEqual({ 1: '', 2: '1' });
  expect(warnings(plan)).toEqual(['5: "Task 2 notes" is not read as a step']);
});

test('ralphex: validation commands check every step from the one that creates their paths', () => {
  const plan = read(fixture('ralphex'));
  expect(checks(plan)).toEqual([['go test ./...'], ['go test ./...', 'go vet ./internal/ledger/...']]);
  expect(plan.steps[0].left).toEqual([
    { command: 'go vet ./internal/ledger/...', reason: 'not until step 2' },
    { command: 'gofmt -w .', reason: 'may change things' },
  ]);
});

test('spec-kit: [P] neighbours run together, unless they share a file or depend on each other', () => {
  const plan = read(fixture('spec-kit'));
  expect(graph(plan)).toEqual({
    T001: '',
    T002: 'T001',
    T003: 'T001',
    T004: 'T002 T003',
    T005: 'T002 T003 T004',
    T006: 'T002 T003',
    T007: 'T004 T005 T006',
    T007b: 'T004 T005 T006 T007',
  });
  expect(where(plan, ({ testsFirst }) => testsFirst)).toEqual(['T004', 'T005', 'T006']);
  expect(where(plan, ({ done }) => done)).toEqual(['T001']);
  expect(plan.steps[3].title).toBe('Test a full refund in tests/refund.test.js');
  expect(warnings(plan)).toEqual(['28: a box outside any task is not read as a step']);
});

test('a step that needs a later one waits for it', () => {
  const plan = read('- [ ] T001 A\n- [ ] T002 B (depends on T003)\n- [ ] T003 C\n- [ ] T004 D, after T099');
  expect(graph(plan)).toEqual({ T001: '', T002: 'T003', T003: 'T001', T004: 'T002' });
  expect(warnings(plan)).toEqual([expect.stringMatching(/^4: depends on "T099", which is not a step/)]);
  expect(refusal('- [ ] T001 A (after T002)\n- [ ] T002 B (after T001)').message).toContain('cycle');
});

describe('kiro', () => {
  test('parents are groups, indented or not', () => {
    const plan = read(fixture('kiro'));
    expect(graph(plan)).toEqual({ 1.1: '', 1.2: '1.1', 1.3: '1.1', 2.1: '1.2 1.3', 2.2: '1.2 1.3 2.1', 3: '2.2' });
    expect(where(plan, ({ done }) => done)).toEqual(['1.1']);
    expect(where(plan, ({ kind }) => kind === 'checkpoint')).toEqual(['3']);
    expect(plan.steps[1].text).toContain('Amounts are in cents');
    expect(plan.warnings).toEqual([]);
  });

  const waves = (json) =>
    read(`- [ ] 1.1 A\n- [ ] 1.10 B\n- [ ] 2. Checkpoint\n- [ ] 3.1 C\n- [ ] 3.2 D\n\n´´´json\n${json}\n´´´`);

  test('a step that the waves omit follows everything above it', () => {
    const plan = waves('{"waves": [{"wave": 2, "tasks": ["3.1", "9"]}, {"wave": 1, "tasks": ["1.1", 1.10, "3.2"]}]}');
    expect(graph(plan)).toEqual({ 1.1: '', '1.10': '', 3.2: '', 2: '1.1 1.10 3.2', 3.1: '2' });
    expect(warnings(plan)).toEqual(['7: the waves name "9", which is not a step']);
  });

  test('broken waves leave a chain', () => {
    const plan = waves('{"waves": [{"id": 0}]}');
    expect(graph(plan)).toEqual({ 1.1: '', '1.10': '1.1', 2: '1.10', 3.1: '2', 3.2: '3.1' });
    expect(plan.warnings).toHaveLength(1);
  });

  test('dependencies given throughout are the whole graph', () => {
    const plan = read(`
- [ ] 1. A
  - [ ] 1.1 A
  - [ ] 1.2 B
    - _Depends_: none
- [ ] 2. C
  - _Depends:_ 1
- [ ] 3. D
  - _Depends: 1.1_
- [ ] 4. E`);
    expect(graph(plan)).toEqual({ 1.1: '', 1.2: '', 2: '1.1 1.2', 3: '1.1', 4: '2 3' });
  });
});

test('openspec: leaves in a chain, with a repeated id made unique', () => {
  const plan = read(fixture('openspec'));
  expect(graph(plan)).toEqual({ 1.1: '', '1.2.a': '1.1', '1.2.b': '1.2.a', 2.1: '1.2.b', '2.1-2': '2.1' });
  expect(plan.steps[3].checks).toEqual(['npm test']);
  expect(warnings(plan)).toEqual(['11: the id "2.1" is taken, so this step is "2.1-2"']);
});

test('plain: boxes in a chain, and none from a comment', () => {
  expect(graph(read(fixture('plain')))).toEqual({
    'add-refunds': '',
    'fix-rounding': 'add-refunds',
    'email-receipts': 'fix-rounding',
  });
});

test('whatever looks like a step and is not one gets a warning', () => {
  const plan = read('- [ ] T001 A\n-[ ] T002 B\n- T003 C\n\n[ ] T004 D\n\n> - [ ] T005 E\n\n´´´\n- [ ] T006 F');
  expect(graph(plan)).toEqual({ T001: '' });
  expect(plan.warnings.map(({ line }) => line)).toEqual([2, 3, 5, 7, 9]);
  expect(read('### Task 1: A\n\n**Task 2: B**\n\n###Task 3: C').warnings.map(({ line }) => line)).toEqual([3, 5]);
});

test('markers add checks and tags to any dialect', () => {
  const plan = read('- [ ] T001 Add ´id: string´ to it ´accept: make´ [approval]\n- [ ] T002 B');
  expect(plan).toMatchObject({ dialect: 'spec-kit', steps: [{ id: 'T001', checks: ['make'], approval: true }, {}] });
});

test('ralph: ids and dependencies come from the fence', () => {
  const plan = read(fixture('ralph'));
  expect(graph(plan)).toEqual({ build: '', lint: '', tag: 'build lint' });
  expect(plan.steps).toMatchObject([{ checks: ['go build ./...'] }, { acceptFiles: ['lint.txt'] }, { approval: true }]);
  expect(refusal('1. a\n   ´´´ralph-task\n   {"id": 1\n   ´´´')).toMatchObject({ at: '2:4' });
});

describe('gsd', () => {
  test('tasks are found in tags that are not XML', () => {
    const plan = read(fixture('gsd'), { path: '/work/03-01-PLAN.md' });
    expect(graph(plan)).toEqual({ '03-01.1': '', '03-01.2': '03-01.1', '03-01.3': '03-01.2' });
    expect(plan.steps).toMatchObject([
      { title: 'Model', checks: ['npm run lint && npm test'], modifies: ['src/refund.js', 'src/index.js'] },
      { title: 'Route', checks: ['npm run e2e'], kind: 'work' },
      { title: 'The refund page', kind: 'manual' },
    ]);
    expect(plan.context).toContain('Refund an order.');
  });

  test('a phase is ordered by depends_on, then by wave, and by shared files', () => {
    const part = (name, settings, file) => ({
      path: `/work/03-${name}-PLAN.md`,
      text: `---\n${settings}\n---\n<task><files>${file}</files></task>`,
    });
    const plan = readPlan([
      part('01', 'wave: 1\ndepends_on: []', 'a.js'),
      part('02', 'wave: 1\ndepends_on: []', 'b.js'),
      part('03', 'wave: 1\ndepends_on: ["02-09"]', 'a.js'),
      part('04', 'wave: 2\ndepends_on:\n  - 02', 'c.js'),
      part('05', 'wave: 2', 'd.js'),
    ]);
    expect(graph(plan)).toEqual({
      '03-01.1': '',
      '03-02.1': '',
      '03-03.1': '03-01.1',
      '03-04.1': '03-02.1',
      '03-05.1': '03-01.1 03-02.1 03-03.1',
    });
    expect(warnings(plan)).toEqual(['3: depends on plan 02-09, which is not part of this run']);
  });
});

test.each(['Tasks: Refunds', 'Tasks - Refunds', 'Tasks (refunds)', 'TASKS: Refunds', 'Tareas: Reembolsos'])(
  'the title "%s" is not a task',
  (title) => {
    const plan = read(`# ${title}\n\n- [ ] Model\n- [ ] Route`);
    expect([plan.dialect, graph(plan)]).toEqual(['plain', { model: '', route: 'model' }]);
  },
);

test('a letter names a task', () => {
  expect(graph(read('## Task A: Model\n## Task B: Route'))).toEqual({ A: '', B: 'A' });
  expect(graph(read('## 任务A：模型\n## 任务B：路由'))).toEqual({ A: '', B: 'A' });
});

test('headings with task ids are tasks, unless boxes carry the ids', () => {
  const sections = '### T001: Model\n- **Status:** open\n\n### T002 — Route\n- [ ] It answers\n';
  expect(graph(read(sections))).toEqual({ T001: '', T002: 'T001' });
  expect(read(`- [ ] T001 Model\n- [ ] T002 Route\n\n${sections}`).dialect).toBe('spec-kit');
});

test('a title in bold loses its stars with its id', () => {
  const { steps } = read('- [ ] **Task 1.1: Model**\n- [ ] **1.2** Route **first**');
  expect(steps.map(({ title }) => title)).toEqual(['Model', 'Route **first**']);
});
