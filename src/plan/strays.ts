import type { Dialect, Draft } from './draft.ts';
import { isProse, warn, type Block, type Page } from './markdown.ts';
import { markersIn } from './markers.ts';
import { taskHeading } from './task-heading.ts';

const BROKEN_BOX = /^(?:(?:[-*+•–]|\d+[.)])\s*)?(?:\[ {0,3}[xX✓✔]? {0,3}\](?![(:[])|[☐☑☒])\s*\S/;
const BROKEN_ITEM = /^(?:\d{1,3}[.)](?:\s|(?=\p{L}))|[•–] |-(?=\p{Lu}))/u;
const LEADING_ID = /^(\[.{1,2}\]|[*~]*(T\d{2,}|\d+\.\d*)[*~:]*) /;

/** Warns of whatever looks like a step and was not read as one. `taken` marks the lines of the steps. */
export function warnOfStrays(page: Page, drafts: Draft[], taken: Uint8Array, dialect: Dialect): void {
  const byItems = drafts.some(({ blocks }) => blocks[0]?.kind === 'item');
  const holdsSteps = new Uint8Array(page.blocks.length);
  const startsStep = new Uint8Array(page.lines.length + 1);
  const endsStep = new Uint8Array(page.lines.length + 1);
  for (const { blocks, groups, start, end } of drafts) {
    if (groups) for (const { box } of groups) holdsSteps[box.index] = 1;
    for (let above = blocks[0]?.heading; above; above = above.heading) holdsSteps[above.index] = 1;
    for (let above = blocks[0]?.parent; above; above = above.parent) holdsSteps[above.index] = 1;
    startsStep[start] = endsStep[end] = 1;
  }

  function wholeBlock(block: Block): string | undefined {
    const { text, kind } = block;
    if (kind === 'paragraph' && /^(\*\*|#)/.test(text) && taskHeading(text) && !byItems)
      return 'a task that is not a heading';
    if (taken[block.start] || holdsSteps[block.index]) return undefined;
    if (block.box !== undefined) return block.quoted ? 'a quoted box' : 'a box outside any task';
    if (kind === 'heading' && dialect.name !== 'gsd') {
      const isStepLike = taskHeading(text) ?? (byItems ? /^T\d{2,}\b/ : /^(phase|step) \d+\b/i).test(text);
      return isStepLike ? `"${text.slice(0, 60)}"` : undefined;
    }
    if (kind !== 'item' || block.parent || !byItems || dialect.explicit) return undefined;
    const amongSteps = endsStep[block.start] || startsStep[block.end];
    const isStepLike = dialect.name === 'plain' ? amongSteps || block.numbered : amongSteps && LEADING_ID.test(text);
    return isStepLike ? 'an item without a box' : undefined;
  }

  function strayLine(line: string, mayStartItem: boolean): string | undefined {
    if (BROKEN_BOX.test(line)) return 'a box that is not written as "- [ ] "';
    return dialect.explicit && mayStartItem && BROKEN_ITEM.test(line)
      ? 'a line that markdown does not see as a list item'
      : undefined;
  }

  function report(what: string | undefined, line: number): void {
    if (what) warn(page, line, `${what} is not read as a step`);
  }

  for (const block of page.blocks) {
    if (!isProse(block)) continue;
    const { text, kind, start } = block;
    const whole = wholeBlock(block);
    if (whole || !byItems) report(whole, start);
    else if (!text.includes('\n')) report(strayLine(text, kind === 'paragraph'), start);
    else
      text
        .split('\n')
        .forEach((line, offset) => report(strayLine(line.trim(), offset > 0 || kind === 'paragraph'), start + offset));
    if (!dialect.explicit || taken[block.start]) continue;
    const marker = markersIn(page, [block]).find(({ key, value, apart }) => key && value && apart);
    if (marker) warn(page, marker.at.line - 1, 'a marker outside any step has no effect');
  }
}
