import type { Dialect, Draft } from './draft.ts';
import { isProse, warn, type Block, type Page } from './markdown.ts';
import { markersIn } from './markers.ts';
import { taskHeading } from './task-heading.ts';

const BROKEN_BOX = /^(?:(?:[-*+•–]|\d+[.)])\s*)?(?:\[ {0,3}[xX✓✔]? {0,3}\](?![(:[])|[☐☑☒])\s*\S/;
const BROKEN_ITEM = /^(?:\d{1,3}[.)](?:\s|(?=\p{L}))|[•–] |-(?=\p{Lu}))/u;
const LEADING_ID = /^(\[.{1,2}\]|[*~]*(T\d{2,}|\d+\.\d*)[*~:]*) /;

/** Warns of whatever looks like a step and was not read as one. `taken` marks the lines of the steps. */
export function warnOfStrays(page: Page, drafts: Draft[], taken: Uint8Array, dialect: Dialect): void {
  const firsts = drafts.flatMap(({ blocks }) => blocks[0] ?? []);
  const byItems = firsts.some(({ kind }) => kind === 'item');
  const holders = new Set(drafts.flatMap(({ groups = [] }) => groups));
  for (const first of firsts) {
    for (let above = first.heading; above; above = above.heading) holders.add(above);
    for (let above = first.parent; above; above = above.parent) holders.add(above);
  }
  const stepStarts = new Set(drafts.map(({ start }) => start));
  const stepEnds = new Set(drafts.map(({ end }) => end));

  function wholeBlock(block: Block): string | undefined {
    const { text, kind } = block;
    if (kind === 'paragraph' && /^(\*\*|#)/.test(text) && taskHeading(text) && !byItems)
      return 'a task that is not a heading';
    if (taken[block.start] || holders.has(block)) return undefined;
    if (block.box !== undefined) return block.quoted ? 'a quoted box' : 'a box outside any task';
    if (kind === 'heading' && dialect.name !== 'gsd') {
      const isStepLike = taskHeading(text) ?? (byItems ? /^T\d{2,}\b/ : /^(phase|step) \d+\b/i).test(text);
      return isStepLike ? `"${text.slice(0, 60)}"` : undefined;
    }
    if (kind !== 'item' || block.parent || !byItems || dialect.explicit) return undefined;
    const amongSteps = stepEnds.has(block.start) || stepStarts.has(block.end);
    const isStepLike = dialect.name === 'plain' ? amongSteps || block.numbered : amongSteps && LEADING_ID.test(text);
    return isStepLike ? 'an item without a box' : undefined;
  }

  function oneLine(line: string, mayStartItem: boolean): string | undefined {
    if (BROKEN_BOX.test(line)) return 'a box that is not written as "- [ ] "';
    return dialect.explicit && mayStartItem && BROKEN_ITEM.test(line)
      ? 'a line that markdown does not see as a list item'
      : undefined;
  }

  for (const block of page.blocks.filter(isProse)) {
    const whole = wholeBlock(block);
    const found =
      whole || !byItems
        ? [whole]
        : block.text.split('\n').map((line, offset) => oneLine(line.trim(), offset > 0 || block.kind === 'paragraph'));
    found.forEach((what, offset) => what && warn(page, block.start + offset, `${what} is not read as a step`));
    if (!dialect.explicit || taken[block.start]) continue;
    const marker = markersIn(page, [block]).find(({ key, value, apart }) => key && value && apart);
    if (marker) warn(page, marker.at.line - 1, 'a marker outside any step has no effect');
  }
}
