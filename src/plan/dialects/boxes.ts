import type { Draft, Mention } from '../draft.ts';
import { blocksFrom, isProse, isTicked, placeOf, trail, type Block, type Page } from '../markdown.ts';

/** A checkbox that is a step. */
export interface Leaf extends Draft {
  item: Block;
  groups: Block[];
}

const NUMBER = String.raw`\d+(?:\.\d+)*(?:\.?[a-z](?![\w-]))?`;
const ID = new RegExp(
  String.raw`^(?:(?:\[(?:P|US\d+)\]|\p{Extended_Pictographic}\uFE0F?) ){0,3}[*_~[\x60]*(?:[Tt]ask )?(T(?:-[A-Z]+-?|-)?\d+[A-Za-z]{0,2}(?:[.-]\d+)*|[A-Z]{1,5}-\d+[a-z]?|\d+\.${NUMBER}|${NUMBER}(?=[.):]|\*\*))(?![A-Za-z\d%])[*_~\]\x60.):：]*\s*`,
  'u',
);
const PARALLEL = /\[P\]|\(P\)/;
const LONGEST_PARENT = 2000;
const WIDEST_RANGE = 200;

export function boxesOf(page: Page): Block[] {
  return page.blocks.filter(({ box, quoted }) => box !== undefined && !quoted);
}

export function idOf(box: Block): string | undefined {
  return ID.exec(box.text)?.[1];
}

/** Whether most of the page's outermost boxes begin in this way. */
export function mostBoxes(page: Page, pattern: RegExp, share = 0.5): boolean {
  const boxes = boxesOf(page).filter(({ parent }) => parent?.box === undefined);
  return boxes.length > 0 && boxes.filter((box) => pattern.test(box.text)).length >= boxes.length * share;
}

/**
 * One step for each box that holds no other. Neighbours marked as parallel share a stage.
 * With `byNumber`, `2.` holds the `2.1` that follows it, even when that is not indented.
 */
export function leafBoxes(page: Page, { boxes = boxesOf(page), byNumber = false } = {}): Leaf[] {
  const leaves: Leaf[] = [];
  let holders: Block[] = [];
  let stage = 0;
  let lastParallel: Block | Page | undefined;
  const holds = (outer: Block, inner: Block): boolean =>
    inner.start < outer.end ||
    (byNumber && (idOf(inner) ?? '').startsWith(`${idOf(outer)?.replace(/\.0$/, '')}.`) && idOf(inner) !== idOf(outer));
  const parentText = new Map<Block, string>();

  boxes.forEach((item, index) => {
    holders = holders.filter((holder) => holds(holder, item));
    const next = boxes[index + 1];
    if (next && holds(item, next)) {
      holders.push(item);
      parentText.set(
        item,
        page.lines.slice(item.start, Math.min(item.end, next.start)).join('\n').trim().slice(0, LONGEST_PARENT),
      );
      return;
    }
    const parallel = PARALLEL.test(item.text) ? (holders.at(-1) ?? item.heading ?? page) : undefined;
    if (!parallel || parallel !== lastParallel) stage++;
    lastParallel = parallel;
    leaves.push({
      page,
      item,
      blocks: blocksFrom(page, item),
      start: item.start,
      end: item.end,
      id: idOf(item),
      title: item.text
        .replace(ID, '')
        .replace(/ ?(\[P\]|\(P\)|\[US\d[\w, ]*\])/g, '')
        .replace(/^[\s:–—-]+/, ''),
      under: [
        trail(item),
        ...holders.map((holder) => parentText.get(holder)),
        item.parent?.box ? '' : item.parent?.text.slice(0, LONGEST_PARENT),
      ]
        .filter(Boolean)
        .join('\n'),
      done: isTicked(item),
      stage,
      groups: holders,
    });
  });
  return leaves;
}

/** For each id, of a step or of a box that holds steps, the steps that it stands for. */
export function membersOf(leaves: Leaf[]): Map<string, Leaf[]> {
  const members = new Map<string, Leaf[]>();
  for (const leaf of leaves) {
    for (const id of [leaf.item, ...leaf.groups].flatMap((box) => idOf(box) ?? [])) {
      if (!members.has(id)) members.set(id, []);
      members.get(id)?.push(leaf);
    }
  }
  return members;
}

/** What each step declares with `phrase`, whose first group lists ids and ranges. Steps that declare nothing are absent. */
export function declaredNeeds(leaves: Leaf[], phrase: RegExp): Map<Leaf, Mention[]> {
  const members = membersOf(leaves);
  const places = new Map(leaves.map((leaf, index) => [leaf, index]));
  const needs = new Map<Leaf, Mention[]>();
  for (const leaf of leaves) {
    for (const block of leaf.blocks.filter(isProse)) {
      for (const [, list = ''] of block.text.matchAll(phrase)) {
        const ids = Array.from(
          list.matchAll(/(T?\d+(?:\.\d+)*[a-zA-Z]?)(?: ?(?:[-–~]|\.\.|through|to) ?(T?\d+(?:\.\d+)*))?/g),
        ).flatMap(([, from = '', to = from]) => {
          const [first, last] = [members.get(from)?.[0], members.get(to)?.at(-1)];
          if (!first || !last) return [first ? to : from];
          const end = places.get(last)! + 1;
          return leaves.slice(Math.max(places.get(first)!, end - WIDEST_RANGE), end).flatMap(({ id }) => id ?? []);
        });
        if (ids.length === 0 && !/^\W*(none|n\/a|なし|无|無|없음)/i.test(list)) continue;
        const at = placeOf(leaf.page, block.start);
        if (!needs.has(leaf)) needs.set(leaf, []);
        for (const id of ids) needs.get(leaf)?.push({ id, at });
      }
    }
  }
  return needs;
}
