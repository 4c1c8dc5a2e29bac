import type { Dialect } from '../draft.ts';
import { isProse } from '../markdown.ts';
import { headingsOf, taskHeadings, taskSections } from './task-sections.ts';

export const superpowers: Dialect = {
  name: 'superpowers',
  steps: 'headings such as "### Task 1: Title"',
  fit(page) {
    const says = (pattern: RegExp): boolean => page.blocks.some((block) => isProse(block) && pattern.test(block.text));
    const hasTasks = taskHeadings(page).length > 0;
    if (!hasTasks && headingsOf(page, true).length === 0) return undefined;
    if (says(/REQUIRED SUB-SKILL|superpowers:(executing-plans|subagent-driven)/)) return 'sure';
    if (!hasTasks) return undefined;
    if (says(/^\W*Step \d/) && says(/^\W*(Expected|Files)\W*:/m)) return 'likely';
    return page.blocks.some(({ box }) => box !== undefined) ? undefined : 'possible';
  },
  read: (pages) => pages.flatMap(taskSections),
};
