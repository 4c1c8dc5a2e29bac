import { describe, expect, test } from 'vitest';
import { graph, read, refusal, warnings } from './support.js';

describe('order', () => {
  test('numbered items follow each other unless they say otherwise', () => {
    const plan = read(`
1. Model ´id: model´
2. Expose ´id: api´
3. Document ´id: docs´ ´after: model´
4. Migrate production ´after: api, docs´
5. Tidy ´after: none´`);
    expect(graph(plan)).toEqual({ model: '', api: 'model', docs: 'model', 'migrate-production': 'api docs', tidy: '' });
  });

  test('bullets run side by side, boxes in order, and a heading waits for everything above', () => {
    const plan = read(`
## First
- One
- Two
## Second
- [ ] Three
- [x] Four
- [ ] Five ´after: none´ ´accept: true´
## Third
- Six`);
    expect(graph(plan)).toEqual({ one: '', two: '', three: 'one two', four: 'three', five: '', six: 'five four' });
    expect(plan.steps.filter(({ done }) => done).map(({ id }) => id)).toEqual(['four']);
  });

  test('a step may wait for a later root', () => {
    expect(graph(read('1. A ´id: a´ ´after: b´\n2. B ´id: b´ ´after: none´'))).toEqual({ a: 'b', b: '' });
  });

  test('a heading with markers is a step', () => {
    const plan = read('# T\n## Model ´id: m´ ´accept: a´\n- detail\n## Api\nBuild it. ´accept: b´');
    expect(graph(plan)).toEqual({ m: '', api: 'm' });
    expect(plan.steps.map(({ checks }) => checks)).toEqual([['a'], ['b']]);
  });

  test('two wide groups need no edge for every pair', () => {
    const group = (name) => `## ${name}\n${Array.from({ length: 300 }, (_, n) => `- ${name} ${n}\n`).join('')}`;
    const plan = read(group('left') + group('right'));
    expect(plan.steps.flatMap(({ after }) => after)).toHaveLength(599);
    expect(plan.steps[300].after).toHaveLength(300);
    expect(plan.steps[599].after).toEqual(['right-0']);
  });
});

describe('a step', () => {
  test('carries every marker, and its details', () => {
    const plan = read(`
# Refunds

Use cents.

1. Model it ´id: m´ ´accept: npm test´ ´accept-file: a b/é.md´ [approval] [tests-first]
   - keep it small ´´accept: echo ´date´ ´´
   - ´agent: codex´ ´role: dba´ ´on: gpu´ ´modify: a.js, ./b.js´
2. Call the bank [manual]`);
    expect(plan).toMatchObject({
      dialect: 'native',
      title: 'Refunds',
      context: '# Refunds\n\nUse cents.',
      warnings: [],
    });
    expect(plan.steps).toMatchObject([
      {
        id: 'm',
        title: 'Model it',
        line: 5,
        text: expect.stringContaining('keep it small'),
        checks: ['npm test', 'echo `date`'],
        acceptFiles: ['a b/é.md'],
        modifies: ['a.js', 'b.js'],
        approval: true,
        testsFirst: true,
        agent: 'codex',
        role: 'dba',
        on: 'gpu',
        kind: 'work',
      },
      { id: 'call-bank', kind: 'manual', approval: false, testsFirst: false },
    ]);
  });

  test('gets an id from its title that no other step has', () => {
    const plan = read('1. Fix the café\n2. Fix the café\n3. Other ´id: fix-cafe´\n4. 修复\n5. Human');
    expect(plan.steps.map(({ id }) => id)).toEqual(['fix-cafe-2', 'fix-cafe-3', 'fix-cafe', 'step-4', 'human-2']);
  });

  test.each([
    'Send ´foo: bar´',
    'Fetch ´http://x´',
    'Send ´Accept: application/json´',
    'Send ´accept: */*´',
    'Add ´on: push´ to the workflow',
    'Give it ´role: admin´ by default',
    'Use ´std::vector´',
    'Add ´id: string´ to the type',
    'Describe the ´accept:´ marker',
    'Read the [manual](docs/manual.md)',
  ])('%s is ordinary text', (title) => {
    const [step] = read(`1. ${title} ´id: a´`).steps;
    expect(step).toMatchObject({ id: 'a', checks: [], kind: 'work', on: undefined, role: undefined });
    expect(step.title).toBe(title.replaceAll('´', '`'));
  });

  test('takes no check from its wording', () => {
    expect(read('1. Run ´npm test´, which must pass').steps[0].checks).toEqual([]);
  });
});

test('what is not read as a step or a marker gets a warning', () => {
  const plan = read(`
Intro ´accept: true´
2. Lost

1. Real ´id: a´ ´timeout: 5m´

## Notes
- Use cents`);
  expect(graph(plan)).toEqual({ a: '' });
  expect(plan.context).toContain('- Use cents');
  expect(warnings(plan)).toEqual([
    '1: a marker outside any step has no effect',
    '2: a line that markdown does not see as a list item is not read as a step',
    '4: `timeout: 5m` is not a marker, so it is read as text',
    '7: read as context, since it is under "Notes"; give it an id to make it a step',
  ]);
});

test.each([
  ['1. A ´acept: true´', 'unknown marker "acept:"', '1:6', 'Did you mean "accept:"?'],
  ['- [ ] A ´accpet: true´', 'unknown marker "accpet:"', '1:9', 'Did you mean "accept:"?'],
  ['1. A\n   more ´Accept: true´', 'unknown marker "Accept:"', '2:9', 'Did you mean "accept:"?'],
  ['1. A ´accept_file: x´', 'unknown marker "accept_file:"', '1:6', 'Did you mean "accept-file:"?'],
  ['1. A ´id: a´\n2. B ´depends: a´', 'unknown marker "depends:"', '2:6', 'Did you mean "after:"?'],
  ['1. A [aproval]', 'unknown marker [aproval]', '1:6', 'Did you mean "[approval]"?'],
  ['1. A ´accept:´', '"accept:" has no value', '1:6', 'after the colon'],
  ['1. A ´id: a´\n2. B ´id: a´', 'duplicate id "a"', '2:6', 'line 1'],
  ['1. A ´id: a´\n   - B ´id: b´', 'this step has two ids', '2:8', 'indentation'],
  ['1. A ´id: human´', 'the id "human" is reserved', '1:6', 'tester'],
  ['1. A ´id: tester´', 'the id "tester" is reserved', '1:6', 'human'],
  ['1. A ´id: @a´', 'the id "@a" is reserved', '1:6', '@'],
  ['1. A ´id: model´\n2. B ´after: modle´', '"after" names an unknown step "modle"', '2:14', 'Did you mean "model"?'],
  ['1. A ´id: a´ ´after: a´', 'steps wait for each other in a cycle: a -> a', '1:14', 'Remove one'],
  ['1. A ´id: a´ ´after: b´\n2. B ´id: b´', 'steps wait for each other in a cycle: a -> b -> a', '1:14', '"b" follows'],
  ['1. A ´accept-file: ../x´', '../x is outside the repository', '1:6', 'root'],
  ['', 'the plan is empty: it has no steps', '1:1', 'list items'],
  ['# Title\n\n´´´\n1. A', 'the plan is empty: it has no steps', '3:1', 'never closed'],
])('%j is refused', (text, message, at, hint) => {
  expect(refusal(text)).toEqual({ message, at, hint: expect.stringContaining(hint) });
});

test('a long chain and a long cycle need no deep stack', () => {
  const chain = Array.from({ length: 12_000 }, (_, n) => `1. S ´id: s${n}´ ´after: s${n + 1}´\n`).join('');
  expect(read(`${chain}1. End ´id: s12000´ ´after: none´`).steps).toHaveLength(12_001);
  expect(refusal(`${chain}1. End ´id: s12000´ ´after: s0´`).message).toMatch(/cycle: s0, s1, .* and 11992 more$/);
});
