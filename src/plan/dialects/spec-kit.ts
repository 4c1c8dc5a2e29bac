import type { Dialect } from '../draft.ts';
import type { Block, Page } from '../markdown.ts';
import { boxesOf, declaredNeeds, idOf, leafBoxes, mostBoxes, type Leaf } from './boxes.ts';

const NEEDS =
  /\b(?:depends(?: on)?|after|requires|blocked by|needs):? ((?:T\d+[a-zA-Z]?(?:[-–,/+& ]|and|through){0,6}){1,50})/gi;
const TESTS_FIRST =
  /\b(must|should|they|to) fail\b|\btests? first\b|\bwrit(e|ten) first\b|\bTDD\b|\bfail (first|before)/i;

export const specKit: Dialect = {
  name: 'spec-kit',
  steps: 'boxes such as "- [ ] T001 Title"',
  fit: (page) => (mostBoxes(page, /^\W*T-?\d{2,}/, 0.3) ? 'sure' : undefined),
  read: (pages) => pages.flatMap(steps),
};

function steps(page: Page): Leaf[] {
  // Boxes without a task id are checklists of prerequisites and of quality.
  const leaves = leafBoxes(page, { boxes: boxesOf(page).filter((box) => /^T[-\d]/.test(idOf(box) ?? '')) });
  for (const [leaf, needs] of declaredNeeds(leaves, NEEDS)) leaf.alsoAfter = needs;
  const notes = page.blocks.filter(
    ({ box, kind, text }) => box === undefined && kind !== 'fence' && TESTS_FIRST.test(text),
  );
  const noted = new Set<Block | undefined>(notes.map((note) => (note.kind === 'heading' ? note : note.heading)));
  for (const leaf of notes.length > 0 ? leaves : []) {
    const { heading } = leaf.item;
    const underTests = /^\W*(phase [\d.]+\W+)?(\w+ )?tests?\b( for| first|\W*$| \()/i.test(heading?.text ?? '');
    const writesTests =
      /^\W*(write |add |create )?([\w-]+ ){0,3}tests?\b/i.test(leaf.title) &&
      !/^\W*(run|verify|make|ensure|fix)\b/i.test(leaf.title);
    if (underTests || (writesTests && noted.has(heading))) leaf.testsFirst = true;
  }
  return leaves;
}
