import { distance } from 'fastest-levenshtein';
import { Refusal, type Place } from '../text/refusal.ts';
import { isProse, perPage, type Block, type Page } from './markdown.ts';
import { codeSpans, masked, matches, type Span } from './spans.ts';

const KEYS = ['id', 'after', 'accept', 'accept-file', 'agent', 'role', 'on', 'modify'] as const;
const TAGS = ['approval', 'manual', 'tests-first'] as const;
type Key = (typeof KEYS)[number] | (typeof TAGS)[number];

/** What other tools call the same things. */
const SYNONYMS: [RegExp, Key][] = [
  [/^(depends?([-_]on)?|deps|needs|requires)$/, 'after'],
  [/^(checks?|verify|acceptance)$/, 'accept'],
  [/^modifie[sd]$/, 'modify'],
];

const MEDIA_TYPE =
  /^[[{ '"]*((application|text|image|audio|video|multipart|\*)\/(\*|[\w+-]+|vnd\.[\w.+-]+)|\.(?:png|jpe?g|pdf|csv|json))(?:['",;]|$)/;

export interface Marker {
  /** `undefined` for a span that stands among markers but is none. */
  key: Key | undefined;
  value: string;
  /** As written, with its backticks or brackets. */
  written: string;
  at: Place;
  /** Not spelled as `key` is. */
  misspelt: boolean;
  /** It stands apart from the sentence, at the start or the end of its line. */
  apart: boolean;
}

const FILLER = ' \t.,;()|';
const PAIR = /^[a-z][\w-]* ?:(?![/:])/i;
const TAG = /(?<![\w\]])\[([a-z][\w -]{4,12})\](?![([])/gi;
const MAY_HOLD_MARKERS = /`\s?[\w-]{1,40} ?:|\[[a-z][\w -]{4,12}\]/i;

const markersByBlock = perPage((page) =>
  page.blocks.map((block) =>
    isProse(block) && MAY_HOLD_MARKERS.test(block.text) ? markersOf(page, block) : undefined,
  ),
);

export function markersIn(page: Page, blocks: Block[]): Marker[] {
  const byBlock = markersByBlock(page);
  const markers: Marker[] = [];
  for (const { index } of blocks) if (byBlock[index]) for (const marker of byBlock[index]) markers.push(marker);
  return markers;
}

function markersOf(page: Page, block: Block): Marker[] {
  const { text } = block;
  const candidates = candidatesIn(text);
  if (candidates.length === 0) return [];
  const sentence = masked(text, candidates, ' ');
  const markers: Marker[] = [];
  let line = block.start - 1;
  let lineEnd = -1;
  let firstWord = 0;
  let lastWord = 0;

  for (const { code, from, to } of candidates) {
    while (lineEnd < from) {
      firstWord = lineEnd + 1;
      lineEnd = text.indexOf('\n', firstWord);
      lastWord = lineEnd = lineEnd < 0 ? text.length : lineEnd;
      while (firstWord < lastWord && FILLER.includes(sentence[firstWord]!)) firstWord++;
      while (lastWord > firstWord && FILLER.includes(sentence[lastWord - 1]!)) lastWord--;
      line++;
    }
    const apart = from >= lastWord || from < firstWord;
    const isTag = text[from] === '[';
    const name = isTag ? code.toLowerCase() : code.slice(0, code.indexOf(':'));
    const value = isTag ? '' : code.slice(name.length + 1).trim();
    const key = isTag ? TAGS.find((tag) => distance(tag, name) <= 1) : keyFor(name, value, apart);
    if (!key && (isTag || !apart)) continue;
    const source = page.lines[line] ?? '';
    // The parser strips what leads a line, so the column is counted from its end.
    const column = Math.max(1, source.trimEnd().length - text.slice(from, lineEnd).trimEnd().length + 1);
    const at = { file: page.file, line: line + 1, column, source };
    markers.push({ key, value, written: text.slice(from, to), at, misspelt: key !== name, apart });
  }
  return markers;
}

/** Everything shaped like `key: value` or [tag]. */
function candidatesIn(text: string): Span[] {
  const spans = codeSpans(text);
  const found = spans.filter(({ code }) => PAIR.test(code));
  if (!text.includes('[')) return found;
  for (const tag of matches(masked(text, spans), TAG))
    found.push({ code: tag[1] ?? '', from: tag.index, to: tag.index + tag[0].length });
  return found.sort((a, b) => a.from - b.from);
}

/** Plans are full of code such as `on: push` and `Accept: text/html`, so the place and the value count too. */
function keyFor(name: string, value: string, apart: boolean): Key | undefined {
  if (/^accept$/i.test(name) && MEDIA_TYPE.test(value)) return undefined;
  const exact = KEYS.find((key) => key === name);
  if (exact) return apart || (value !== '' && !['agent', 'role', 'on'].includes(exact)) ? exact : undefined;
  if (value === '' || /^(alter|rule|agents|roles|except|notify|mode)$/i.test(name)) return undefined;
  const typed = name.trim().toLowerCase();
  const near = KEYS.find(
    (key) =>
      (apart || key.startsWith('accept')) &&
      (distance(key, typed) <= Math.floor(key.length / 4) || (key.length > 2 && sorted(key) === sorted(typed))),
  );
  return near ?? (apart ? SYNONYMS.find(([pattern]) => pattern.test(typed))?.[1] : undefined);
}

function sorted(word: string): string {
  return word.split('').sort().join('');
}

export function refuseMisspelt({ key, written, at }: Marker): never {
  const isTag = written.startsWith('[');
  throw new Refusal(`unknown marker ${isTag ? written : `"${/[\w-]+ ?:/.exec(written)?.[0]}"`}`, {
    at,
    hint: `Did you mean "${isTag ? `[${key}]` : `${key}:`}"? If it is ordinary text, write it without the ${isTag ? 'brackets' : 'backticks'}.`,
  });
}

export function listed(value: string): string[] {
  return value
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean);
}
