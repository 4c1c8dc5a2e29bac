import { validationHeading } from '../checks/validation.ts';
import type { Dialect } from '../draft.ts';
import { taskHeadings, taskSections } from './task-sections.ts';

export const ralphex: Dialect = {
  name: 'ralphex',
  steps: 'headings such as "### Task 1: Title"',
  fit(page) {
    if (taskHeadings(page).length === 0) return undefined;
    return validationHeading(page) ? 'likely' : 'possible';
  },
  read: (pages) => pages.flatMap(taskSections),
};
