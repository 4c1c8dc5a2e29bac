import { expect, test } from 'vitest';
import { tick } from '../../src/plan/tick.ts';
import { markdown, read } from './support.js';

function ticked(text, position, edited = text) {
  const { steps, dialect } = JSON.parse(JSON.stringify(read(text)));
  return tick(markdown(edited), steps[position], dialect);
}

test('only the box changes', () => {
  expect(ticked('\uFEFF* [ ] A \r\n* [-] B [ ]\r\n', 0)).toBe('\uFEFF* [x] A \r\n* [-] B [ ]\r\n');
  expect(ticked('\uFEFF* [ ] A \r\n* [-] B [ ]\r\n', 1)).toBe('\uFEFF* [ ] A \r\n* [x] B [ ]\r\n');
  expect(ticked('1. [ ]* A\n2. [] B', 1)).toBe('1. [ ]* A\n2. [x] B');
});

test('a task ticks its own boxes, and no sample', () => {
  const task = (id, box) => `### Task ${id}: T\n\`\`\`\n- [ ] commit\n\`\`\`\n- [${box}] work\n  - [${box}] commit\n`;
  expect(ticked(task(1, ' ') + task(2, ' ') + task(3, ' '), 1)).toBe(task(1, ' ') + task(2, 'x') + task(3, ' '));
});

test('the step is found after edits elsewhere', () => {
  expect(ticked('- [ ] A\n- [ ] A\n- [ ] A', 1, 'New\n\n- [x] A\n- [ ] AB\n- [ ] A\n- [ ] A')).toBe(
    'New\n\n- [x] A\n- [ ] AB\n- [x] A\n- [ ] A',
  );
});

test("a box that was removed does not tick the next task's", () => {
  const edited = '### Task 1: A\n### Task 2: B\n- [ ] commit';
  expect(ticked('### Task 1: A\n- [ ] commit\n### Task 2: B\n- [ ] commit', 0, edited)).toBe(edited);
});

test('a step that has no box, or is gone, changes nothing', () => {
  expect(ticked('1. A', 0)).toBe('1. A');
  expect(ticked('- [ ] A\n- [ ] B', 0, '- [ ] B')).toBe('- [ ] B');
});
