import type { Draft } from './draft.ts';
import { isTicked, perPage } from './markdown.ts';
import type { Landmark, Ticks } from './plan.ts';
import { labelOf } from './tick.ts';

const landmarksOf = perPage(({ lines }) =>
  landmarks(lines.map((line) => (line.trim() === '' ? undefined : labelOf(line)))),
);

/** What `tick` needs to find the step's open boxes again. */
export function ticksOf({ page, blocks, start, end }: Draft): Ticks | undefined {
  const open = blocks.filter((block) => block.box !== undefined && !block.quoted && !isTicked(block));
  if (open.length === 0) return undefined;
  const inPage = landmarksOf(page);
  if (open.length === 1 && open[0]!.start === start) return { start: inPage[start]! };
  let next = end;
  while (next < inPage.length && !inPage[next]) next++;
  const inStep = landmarks(inPage.slice(start, next + 1).map((landmark) => landmark?.label));
  return { start: inPage[start]!, boxes: open.map((box) => inStep[box.start - start]!), end: inStep[next - start] };
}

function landmarks(labels: (string | undefined)[]): (Landmark | undefined)[] {
  const seen = new Map<string, number>();
  return labels.map((label) => {
    if (label === undefined) return undefined;
    const skip = seen.get(label) ?? 0;
    seen.set(label, skip + 1);
    return { label, skip };
  });
}
