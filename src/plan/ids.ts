import { Refusal } from '../text/refusal.ts';
import type { Draft } from './draft.ts';
import { placeOf, warn } from './markdown.ts';

/** Other things have these names: the two addresses on the bus, and `after: none`. */
const RESERVED = /^(human$|tester$|none$|@)/;
const TELLING_WORD = /(?<![a-z0-9])(?!(?:an?|the|to|of|for|in|on|and|with|it)(?![a-z0-9]))[a-z0-9]+/g;

/** One unique id for each draft. A repeat is an error only where the author chose the ids for us. */
export function assignIds(drafts: Draft[], titles: string[], explicit: boolean): string[] {
  const owners = new Map<string, Draft>();
  for (const draft of drafts) {
    const { id } = draft;
    if (id === undefined) continue;
    const first = owners.get(id);
    if (explicit) refuseBadId(draft, id, first);
    if (!first && !RESERVED.test(id)) owners.set(id, draft);
  }
  const repeats = new Map<string, number>();
  return drafts.map((draft, index) => {
    if (draft.id !== undefined && owners.get(draft.id) === draft) return draft.id;
    const base = draft.id?.replace(/^@+/, '') || slug(titles[index] ?? '') || `step-${index + 1}`;
    let id = base;
    for (let repeat; owners.has(id) || RESERVED.test(id); id = `${base}-${repeat}`) {
      repeat = (repeats.get(base) ?? 1) + 1;
      repeats.set(base, repeat);
    }
    owners.set(id, draft);
    if (draft.id !== undefined) warn(draft.page, draft.start, `the id "${draft.id}" is taken, so this step is "${id}"`);
    return id;
  });
}

function refuseBadId(draft: Draft, id: string, first: Draft | undefined): void {
  const refuse = (message: string, hint: string): never => {
    const lines = draft.page.lines.slice(draft.start, draft.end);
    const written = lines.map((line) => /`\s*id:|"id"/.exec(line)?.[0]);
    const offset = Math.max(0, written.findIndex(Boolean));
    throw new Refusal(message, { at: placeOf(draft.page, draft.start + offset, written[offset]), hint });
  };
  if (first) refuse(`duplicate id "${id}"`, `The step on line ${first.start + 1} has it too. Rename one of them.`);
  if (RESERVED.test(id))
    refuse(`the id "${id}" is reserved`, 'An id cannot be "human", "tester" or "none", or start with "@".');
  if (/[,\p{Cc}]/u.test(id))
    refuse(`the id "${id}" has a comma or a control character`, 'Use letters, digits and dashes.');
}

/** Made from the title, so that it survives steps being added or moved. */
function slug(title: string): string {
  const start = title.slice(0, 100);
  const plain = /[^ -&(-~]/.test(start) ? start.normalize('NFKD').replace(/\p{M}|['’]/gu, '') : start;
  const lower = plain.toLowerCase();
  const words = lower.match(TELLING_WORD) ?? lower.match(/[a-z0-9]+/g) ?? [];
  const name = words.slice(0, 3).join('-').slice(0, 32);
  return name.endsWith('-') ? name.slice(0, -1) : name;
}
