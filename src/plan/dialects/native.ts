import { Refusal } from '../../text/refusal.ts';
import type { Dialect, Draft } from '../draft.ts';
import { blocksFrom, isTicked, sectionEnd, trail, warn, type Block, type Page } from '../markdown.ts';
import { listed, markersIn, refuseMisspelt, type Marker } from '../markers.ts';
import { taskHeadings } from './task-sections.ts';

const BACKGROUND =
  /^(notes?|context|background|(global )?constraints|conventions|non-goals|out of scope|references|assumptions)\W*$/i;

const TYPE_NAME = /^(str(ing)?|number|int\w*|[iu]\d+|long|uuid|guid|text|date\w*|optional|nullable)\b(?![-.])/i;

export const native: Dialect = {
  name: 'native',
  steps: 'list items such as "1. Title `accept: npm test`"',
  explicit: true,
  fit(page) {
    // Any plan may end a line in `id: string` or `role: admin`.
    const markers = markersIn(page, page.blocks).filter(({ value, apart }) => value && apart && !TYPE_NAME.test(value));
    if (markers.length === 0) return undefined;
    const items = page.blocks.filter(({ kind, parent }) => kind === 'item' && !parent);
    const tally = (pattern: RegExp): number => markers.filter(({ key = '' }) => pattern.test(key)).length;
    const [placing, checking] = [tally(/^(id|after)$/), tally(/^accept/)];
    if (placing > 0 && (checking > 0 || placing >= items.length / 2)) return 'sure';
    if (taskHeadings(page).length > 0) return checking > 0 && checking >= items.length / 2 ? 'likely' : undefined;
    if (checking > 0) return 'likely';
    return tally(/^(id|after|agent)$/) > 0 ? 'possible' : undefined;
  },
  read: (pages) => pages.flatMap(listSteps),
};

/** Every outermost list item, and every heading that carries markers. */
export function listSteps(page: Page): Draft[] {
  const drafts: Draft[] = [];
  let stage = 0;
  for (let index = 0; index < page.blocks.length; index++) {
    const block = page.blocks[index]!;
    if (block.quoted || (block.kind !== 'item' && block.kind !== 'heading')) continue;
    const end = block.kind === 'item' ? block.end : sectionEnd(page, block);
    const blocks = blocksFrom(page, block, end);
    const markers = markersIn(page, blocks);
    if (block.kind === 'heading' && !isStepHeading(block, blocks, markers)) continue;
    index += blocks.length - 1;
    if (isBullet(block) && markers.length === 0 && BACKGROUND.test(block.heading?.text ?? '')) {
      warn(
        page,
        block.start,
        `read as context, since it is under "${block.heading?.text}"; give it an id to make it a step`,
      );
      continue;
    }
    const previous = drafts.at(-1)?.blocks[0];
    const continues = block.kind === 'item' && previous?.kind === 'item' && previous.heading === block.heading;
    if (!(continues && isBullet(block) && isBullet(previous))) stage++;
    const { id, after } = placement(page, markers);
    const { start, text: title } = block;
    drafts.push({
      page,
      blocks,
      start,
      end,
      id,
      title,
      under: trail(block),
      done: isTicked(block),
      stage,
      continues,
      after,
    });
  }
  return drafts;
}

function isBullet(block: Block): boolean {
  return block.kind === 'item' && !block.numbered && block.box === undefined;
}

/** Markers in a heading make its section one step, unless the items below have ids of their own. */
function isStepHeading(heading: Block, blocks: Block[], markers: Marker[]): boolean {
  const own = markers.filter(({ key, value, apart }) => key && value && apart);
  const isMarked = own[0]?.at.line === heading.start + 1;
  const firstItem = blocks.find(({ kind }) => kind === 'item');
  if (!firstItem) return isMarked || (own.length > 0 && heading.level !== 1);
  return isMarked && !own.some(({ key, at }) => key === 'id' && at.line > firstItem.start);
}

function placement(page: Page, markers: Marker[]): Pick<Draft, 'id' | 'after'> {
  const result: Pick<Draft, 'id' | 'after'> = {};
  const ids = markers.filter(({ key, misspelt }) => key === 'id' && !misspelt);
  for (const marker of markers) {
    const { key, value, written, at } = marker;
    if (!key) {
      if (markers.some((other) => other.key && other.at.line === at.line))
        warn(page, at.line - 1, `${written} is not a marker, so it is read as text`);
    } else if (marker.misspelt) {
      refuseMisspelt(marker);
    } else if (value === '' && !written.startsWith('[')) {
      throw new Refusal(`"${key}:" has no value`, { at, hint: 'Put the value inside the backticks, after the colon.' });
    } else if (key === 'accept-file' && /^[/~]|(^|\/)\.\.(\/|$)/.test(value)) {
      throw new Refusal(`${value} is outside the repository`, {
        at,
        hint: "Give the path from the repository's root.",
      });
    } else if (key === 'after') {
      result.after ??= [];
      if (value.toLowerCase() !== 'none') for (const id of listed(value)) result.after.push({ id, at });
    }
  }
  // An `id: string` in mid-sentence is code, when the step has an id that stands apart.
  const [id, second] = ids.some(({ apart }) => apart) ? ids.filter(({ apart }) => apart) : ids;
  if (second) {
    throw new Refusal('this step has two ids', {
      at: second.at,
      hint: 'A nested item is part of the step above it. To make it a step, remove its indentation.',
    });
  }
  if (id) result.id = id.value;
  return result;
}
