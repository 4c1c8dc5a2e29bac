import { abridge, Refusal, suggest } from '../text/refusal.ts';
import type { Draft, Mention } from './draft.ts';
import { placeOf, warn } from './markdown.ts';

/** For each step, the positions of the steps that it waits for. */
export type Edges = number[][];

/** Two stages wider than this would need an edge for every pair of their steps. */
const WIDEST = 64;

export function orderSteps(drafts: Draft[], ids: string[], explicit: boolean): Edges {
  const positions = new Map(ids.map((id, index) => [id, index]));
  const declared = drafts.map((draft, index) =>
    (draft.after ?? draft.alsoAfter ?? []).flatMap((mention) => {
      const found = positions.get(mention.id);
      if (found === undefined) unknownStep(draft, mention, ids, explicit);
      return found === undefined || (found === index && !explicit) ? [] : [found];
    }),
  );
  const edges: Edges = drafts.map(() => []);
  /** The steps so far that nothing waits for. */
  const loose = new Set<number>();
  let previous: number[] = [];
  for (const stage of stagesOf(drafts, explicit ? [] : declared)) {
    const followers = stage.filter((index) => !drafts[index]!.after);
    let before = followers.length === 0 ? [] : drafts[stage[0]!]!.continues ? previous : [...loose];
    for (const index of followers) {
      edges[index] = before;
      if (before.length <= WIDEST || followers.length <= WIDEST) continue;
      warn(
        drafts[index]!.page,
        drafts[index]!.start,
        `this step runs alone, between two groups of over ${WIDEST} steps`,
      );
      before = [index];
    }
    for (const index of stage) loose.add(index);
    for (const index of stage) {
      // What an earlier stage already implies needs no edge of its own.
      const added = declared[index]!.filter(
        (other) => drafts[index]!.after || drafts[other]!.stage >= drafts[index]!.stage,
      );
      edges[index] = [...new Set([...edges[index]!, ...added])];
      for (const other of edges[index]) loose.delete(other);
    }
    previous = stage;
  }
  refuseCycle(drafts, ids, edges);
  return edges;
}

function unknownStep(draft: Draft, { id, at }: Mention, ids: string[], explicit: boolean): void {
  if (explicit) {
    const column = at.source.indexOf(id, at.source.indexOf(':', at.column - 1)) + 1 || at.column;
    throw new Refusal(`"after" names an unknown step "${id}"`, { at: { ...at, column }, hint: suggest(id, ids) });
  }
  warn(draft.page, at.line - 1, `depends on "${id}", which is not a step here, so it keeps its place in the document`);
  if (draft.after) draft.alsoAfter = draft.after;
  delete draft.after;
}

/** A step that needs a later one is put off until that one has had its turn. */
function stagesOf(drafts: Draft[], needs: Edges): number[][] {
  const byStage = [...drafts.keys()].sort((a, b) => drafts[a]!.stage - drafts[b]!.stage);
  const sequence = sorted(byStage, needs);
  const placed = new Set(sequence);
  const stages: number[][] = [];
  for (const index of [...sequence, ...byStage.filter((other) => !placed.has(other))]) {
    const last = stages.at(-1);
    if (last && drafts[last[0]!]!.stage === drafts[index]!.stage) last.push(index);
    else stages.push([index]);
  }
  return stages;
}

/** `preferred`, with each step moved behind those that it waits for. Steps in or behind a cycle are left out. */
export function sorted(preferred: Iterable<number>, edges: Edges): number[] {
  const result = new Set<number>();
  const waiters = new Map<number, { index: number; missing: number }[]>();
  for (const index of preferred) {
    const missing = (edges[index] ?? []).filter((other) => !result.has(other));
    const waiter = { index, missing: missing.length };
    for (const other of missing) {
      if (!waiters.has(other)) waiters.set(other, []);
      waiters.get(other)?.push(waiter);
    }
    const ready = missing.length === 0 ? [index] : [];
    for (const next of ready) {
      result.add(next);
      for (const waiting of waiters.get(next) ?? []) if (--waiting.missing === 0) ready.push(waiting.index);
    }
  }
  return [...result];
}

function refuseCycle(drafts: Draft[], ids: string[], edges: Edges): void {
  const free = new Set(sorted(drafts.keys(), edges));
  const stuck = (index: number): boolean => !free.has(index);
  const walk = new Set<number>();
  let current = [...drafts.keys()].find(stuck);
  if (current === undefined) return;
  while (!walk.has(current)) {
    walk.add(current);
    current = edges[current]!.find(stuck)!;
  }
  const path = [...walk];
  const cycle = path.slice(path.indexOf(current));
  const links = cycle.map((index, place) => {
    const { after, alsoAfter } = drafts[index]!;
    return (after ?? alsoAfter)?.find(({ id }) => id === ids[cycle[(place + 1) % cycle.length]!]);
  });
  const implied = cycle.find((_, place) => !links[place]);
  const names = [...cycle, current].map((index) => ids[index]!);
  throw new Refusal(
    `steps wait for each other in a cycle: ${names.length > 12 ? abridge(names) : names.join(' -> ')}`,
    {
      at: links.find(Boolean)?.at ?? placeOf(drafts[current]!.page, drafts[current]!.start),
      hint:
        implied === undefined
          ? 'Remove one of these dependencies.'
          : `"${ids[implied]}" follows the steps above it. Move it up, or give it an \`after:\` of its own.`,
    },
  );
}
