import type { Draft } from '../draft.ts';
import { blocksFrom, isTicked, perPage, trail, type Block, type Page } from '../markdown.ts';
import { taskHeading } from '../task-heading.ts';

export const taskHeadings = perPage((page) => headingsOf(page, false));

export function headingsOf(page: Page, anyWord: boolean): Block[] {
  const headings = page.blocks.filter(({ kind, text }) => kind === 'heading' && taskHeading(text, anyWord));
  // Among "Task 1: Model" and "Task 2: Route", "Task 2 notes" is only about a task.
  const punctuated = headings.filter(({ text }) => /[:：(–—]|[\d][.)] | - /.test(text.slice(0, 40)));
  return punctuated.length > headings.length / 2 ? punctuated : headings;
}

/** One step for each Task heading, in a chain. It is done when it has boxes and all are ticked. */
export function taskSections(page: Page): Draft[] {
  const anyWord = taskHeadings(page).length === 0;
  const headings = anyWord ? headingsOf(page, true) : taskHeadings(page);
  return headings.flatMap((heading, stage) => {
    const next = headings[stage + 1];
    const reach = blocksFrom(page, heading, next?.start ?? page.lines.length);
    // A line above a rule is a heading to markdown, but not to its author.
    const closer = reach.find(
      (block) => block !== heading && (block.level ?? 7) <= heading.level! && block.end === block.start + 1,
    );
    const end = closer?.start ?? next?.start ?? page.lines.length;
    const blocks = closer ? blocksFrom(page, heading, end) : reach;
    const isGroup = next?.heading === heading && blocks.every(({ kind }) => kind === 'heading' || kind === 'paragraph');
    if (isGroup) return [];
    const boxes = blocks.filter((block) => block.box !== undefined && !block.quoted);
    const { id, title } = taskHeading(heading.text, anyWord)!;
    const done = boxes.length > 0 && boxes.every(isTicked);
    return {
      page,
      blocks,
      start: heading.start,
      end,
      id,
      title: title || heading.text,
      under: trail(heading),
      done,
      stage,
    };
  });
}
