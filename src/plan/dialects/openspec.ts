import type { Dialect } from '../draft.ts';
import { leafBoxes, mostBoxes } from './boxes.ts';

export const openspec: Dialect = {
  name: 'openspec',
  steps: 'boxes such as "- [ ] 1.1 Title"',
  fit(page) {
    // Parents numbered 1.0 belong to plain task lists.
    const numbered = mostBoxes(page, /^\W*(task )?\d+\.(?!0\b)\d/i);
    return numbered || (/\/openspec\/changes\/.*tasks\.md$/.test(page.file) && mostBoxes(page, /^/))
      ? 'likely'
      : undefined;
  },
  read: (pages) => pages.flatMap((page) => leafBoxes(page)),
};
