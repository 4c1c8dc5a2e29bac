import type { Dialect, Draft } from './draft.ts';
import { isProse, warn, type Block, type Page } from './markdown.ts';
import { markersIn } from './markers.ts';
import { taskHeading } from './task-heading.ts';

const BROKEN_BOX = /^(?:[-*+•–]|\d+[.)])?\s*(?:\[\s*[xX✓✔]?\s*\](?![(:[])|[☐☑☒])\s*\S/;
const BROKEN_ITEM = /^(?:\d{1,3}[.)](?: |(?=\p{L}))|[•–] |-(?=\p{Lu}))/u;

/** Warns of whatever looks like a step and was not read as one. `taken` marks the lines of the steps. */
export function warnOfStrays(page: Page, drafts: Draft[], taken: Uint8Array, dialect: Dialect): void {
  const holders = new Set<Block>();
  for (const { blocks, groups = [] } of drafts) {
    for (const group of groups) holders.add(group);
    for (let heading = blocks[0]?.heading; heading; heading = heading.heading) holders.add(heading);
  }
  const byItems = drafts.some(({ blocks }) => blocks[0]?.kind === 'item');
  const stepsBeside = new Set(drafts.map(({ blocks }) => blocks[0]?.heading));
  const stray = (line: number, what: string): void => warn(page, line, `${what} is not read as a step`);

  for (const block of page.blocks) {
    if (!isProse(block) || (taken[block.start] && !byItems)) continue;
    const { text, start, kind } = block;
    const isLoose = !taken[start] && !holders.has(block);
    if (isLoose && block.box !== undefined) {
      stray(start, block.quoted ? 'a quoted box' : 'a box outside any task');
    } else if (
      isLoose &&
      kind === 'heading' &&
      (taskHeading(text) || (byItems ? /^T\d{2,}\b/ : /^(phase|step) \d+\b/i).test(text))
    ) {
      if (dialect.name !== 'gsd') stray(start, `"${text.slice(0, 60)}"`);
    } else if (isLoose && kind !== 'heading' && /^(\*\*|#+)/.test(text) && taskHeading(text)) {
      stray(start, 'a task that is not a heading');
    } else if (
      isLoose &&
      byItems &&
      kind === 'item' &&
      !block.parent &&
      stepsBeside.has(block.heading) &&
      /^(\[.{1,2}\] )?\W*(T\d{2,}|\d+\.\d*) /.test(text)
    ) {
      stray(start, 'an item without a box');
    } else if (
      isLoose &&
      dialect.explicit &&
      markersIn(page, [block]).some(({ key, value, apart }) => key && value && apart)
    ) {
      warn(page, start, 'a marker outside any step has no effect');
    } else if (byItems) {
      text.split('\n').forEach((line, offset) => {
        if (BROKEN_BOX.test(line.trim())) stray(start + offset, 'a box that is not written as "- [ ] "');
        else if (dialect.explicit && (offset > 0 || kind === 'paragraph') && BROKEN_ITEM.test(line.trim()))
          stray(start + offset, 'a line that markdown does not see as a list item');
      });
    }
  }
}
