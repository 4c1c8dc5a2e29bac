import type { Draft } from './draft.ts';
import { isTicked, type Page } from './markdown.ts';
import type { Landmark, Ticks } from './plan.ts';
import { labelOf } from './tick.ts';

const cache = new WeakMap<Page, (Landmark | undefined)[]>();

/** What `tick` needs to find the step's open boxes again. */
export function ticksOf({ page, blocks, start, end }: Draft): Ticks | undefined {
  const open = blocks.filter((block) => block.box !== undefined && !block.quoted && !isTicked(block));
  if (open.length === 0) return undefined;
  if (!cache.has(page)) cache.set(page, landmarks(page.lines));
  const inPage = cache.get(page)!;
  let next = end;
  while (next < inPage.length && !inPage[next]) next++;
  const inStep = landmarks(page.lines.slice(start, next + 1));
  const following = inStep[next - start];
  return {
    start: inPage[start]!,
    boxes: open.map((box) => inStep[box.start - start]!),
    ...(following && { end: following }),
  };
}

function landmarks(lines: string[]): (Landmark | undefined)[] {
  const seen = new Map<string, number>();
  return lines.map((line) => {
    if (line.trim() === '') return undefined;
    const label = labelOf(line);
    const skip = seen.get(label) ?? 0;
    seen.set(label, skip + 1);
    return { label, skip };
  });
}
