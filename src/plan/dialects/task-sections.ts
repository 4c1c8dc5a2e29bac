import type { Draft } from '../draft.ts';
import { blocksFrom, isTicked, trail, type Block, type Page } from '../markdown.ts';
import { taskHeading } from '../task-heading.ts';

export function taskHeadings(page: Page, anyWord = false): Block[] {
  return page.blocks.filter(({ kind, text }) => kind === 'heading' && taskHeading(text, anyWord));
}

/** One step for each Task heading, in a chain. It is done when it has boxes and all are ticked. */
export function taskSections(page: Page): Draft[] {
  const anyWord = taskHeadings(page).length === 0;
  const headings = taskHeadings(page, anyWord);
  return headings.flatMap((heading, stage) => {
    const next = headings[stage + 1];
    const reach = blocksFrom(page, heading, next?.start ?? page.lines.length);
    // A line above a rule is a heading to markdown, but not to its author.
    const closer = reach.find(
      (block) => block !== heading && (block.level ?? 7) <= heading.level! && block.end === block.start + 1,
    );
    const end = closer?.start ?? next?.start ?? page.lines.length;
    const blocks = blocksFrom(page, heading, end);
    if (blocks.length === 1 && next?.heading === heading) return [];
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
