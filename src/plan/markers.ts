import { distance } from 'fastest-levenshtein';
import { Refusal, type Place } from '../text/refusal.ts';
import { isProse, type Block, type Page } from './markdown.ts';
import { codeSpans, masked } from './spans.ts';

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

export function markersIn(page: Page, blocks: Block[]): Marker[] {
  return blocks.flatMap((block) =>
    isProse(block) && /`\s?[\w-]+ ?:|\[[a-z][\w -]{4,12}\]/i.test(block.text) ? markersOf(page, block) : [],
  );
}

function markersOf(page: Page, block: Block): Marker[] {
  const { text } = block;
  const spans = codeSpans(text);
  const pairs = spans.filter(({ code }) => /^[a-z][\w-]* ?:(?![/:])/i.test(code));
  const tags = Array.from(masked(text, spans).matchAll(/(?<![\w\]])\[([a-z][\w -]{4,12})\](?![([])/gi), (tag) => ({
    code: tag[1] ?? '',
    from: tag.index,
    to: tag.index + tag[0].length,
  }));
  const found = [...pairs, ...tags].sort((a, b) => a.from - b.from);
  const markers: Marker[] = [];
  const sentence = masked(text, found, ' ');
  let line = block.start - 1;
  let [lineEnd, firstWord, lastWord] = [-1, 0, 0];

  for (const { code, from, to } of found) {
    while (lineEnd < from) {
      const lineStart = lineEnd + 1;
      lineEnd = text.indexOf('\n', lineStart);
      if (lineEnd < 0) lineEnd = text.length;
      const words = sentence.slice(lineStart, lineEnd).replace(/[.,;()|]/g, ' ');
      [firstWord, lastWord] = [lineEnd - words.trimStart().length, lineStart + words.trimEnd().length];
      line++;
    }
    const apart = from >= lastWord || from < firstWord;
    const isTag = text[from] === '[';
    const name = isTag ? code.toLowerCase() : code.slice(0, code.indexOf(':'));
    const value = isTag ? '' : code.slice(name.length + 1).trim();
    const key = isTag ? TAGS.find((tag) => distance(tag, name) <= 1) : keyFor(name, value, apart);
    if (!key && (isTag || !apart)) continue;
    const place = { file: page.file, line: line + 1, source: page.lines[line] ?? '' };
    // The parser strips what leads a line, so the column is counted from its end.
    const column = place.source.trimEnd().length - text.slice(from, lineEnd).trimEnd().length + 1;
    const at = { ...place, column: Math.max(1, column) };
    markers.push({ key, value, written: text.slice(from, to), at, misspelt: key !== name, apart });
  }
  return markers;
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
