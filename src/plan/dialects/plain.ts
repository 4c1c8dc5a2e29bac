import type { Dialect } from '../draft.ts';
import { boxesOf, leafBoxes } from './boxes.ts';

export const plain: Dialect = {
  name: 'plain',
  steps: 'boxes such as "- [ ] Title"',
  fit: (page) => (boxesOf(page).length > 0 ? 'possible' : undefined),
  read: (pages) => pages.flatMap((page) => leafBoxes(page)),
};
