import markdownIt, { type StateBlock } from 'markdown-it';
import { Refusal, type Place } from '../text/refusal.ts';
import { mendFences } from './fences.ts';
import type { PlanWarning, Source } from './plan.ts';

/** Lines count from 0, and `end` is the first line that is not included. */
export interface Range {
  start: number;
  end: number;
}

export interface Block extends Range {
  kind: 'heading' | 'item' | 'paragraph' | 'fence' | 'comment';
  /** A heading's or paragraph's words, an item's first paragraph without its box, or a fence's content. */
  text: string;
  /** Its position in `Page.blocks`. */
  index: number;
  /** The list item that holds it. */
  parent: Block | undefined;
  /** The nearest heading above it; for a heading, the nearest of a higher level. */
  heading: Block | undefined;
  quoted: boolean;
  /** Of a heading. */
  level?: number;
  /** Of an item: whether it is numbered, and the character in its box. */
  numbered?: boolean;
  box?: string;
  /** Of a fence. */
  language?: string;
}

/** One markdown file, as a flat list of blocks in document order. */
export interface Page {
  file: string;
  lines: string[];
  frontMatter: string;
  finished: boolean;
  blocks: Block[];
  warnings: PlanWarning[];
}

const MAX_NESTING = 100;
/** `[P]` in a legend and `[1]` in a citation are no boxes, and neither is the link `[x](url)`. */
const BOX = /^\[([ \u3000xX~/!?>-]?)\](?!\([^)\s]{2,}\))(?:\\?\*(?=\s))?\s*/;

// In the bundle, the default export of an on-demand library arrives wrapped in its module.
const MarkdownIt = (markdownIt as { default?: typeof markdownIt }).default ?? markdownIt;

// People indent lists freely and wrap them in tags, so neither indentation nor HTML may hide one.
const parser = new MarkdownIt({ maxNesting: MAX_NESTING }).disable(['code', 'table', 'reference']);
parser.core.ruler.enableOnly(['normalize', 'block']);
parser.block.ruler.before('fence', 'comment', comment, { alt: ['paragraph'] });

export function parsePage({ path, text, finished = false }: Source): Page {
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  const bodyStart = frontMatterLength(lines);
  const frontMatter = lines.slice(1, Math.max(1, bodyStart - 1)).join('\n');
  const page: Page = { file: path, lines, frontMatter, finished, blocks: [], warnings: [] };
  // Text that was pasted from a web page has no-break spaces, which markdown would not take for spaces.
  const body = mendFences(lines.map((line, index) => (index < bodyStart ? '' : line.replaceAll('\u00a0', ' '))));
  for (const { line, message } of body.problems) warn(page, line, message);
  const tokens = parser.parse(body.lines.join('\n'), {});
  let parent: Block | undefined;
  let heading: Block | undefined;
  let quotes = 0;

  tokens.forEach((token, position) => {
    const [start, end] = token.map ?? [0, 0];
    const add = (kind: Block['kind'], words: string): Block => {
      const block = { kind, start, end, text: words, index: page.blocks.length, parent, heading, quoted: quotes > 0 };
      page.blocks.push(block);
      return block;
    };
    // The parser drops whatever lies deeper, without a word.
    if (token.nesting === 1 && token.level >= MAX_NESTING - 2) {
      throw new Refusal('lists or quotes are nested too deeply to read', {
        at: placeOf(page, start),
        hint: `Keep lists under ${MAX_NESTING / 2} levels.`,
      });
    }
    const inline = tokens[position + 1]?.content ?? '';
    switch (token.type) {
      case 'blockquote_open':
      case 'blockquote_close':
        quotes += token.nesting;
        break;
      case 'list_item_open':
        parent = add('item', '');
        parent.numbered = token.info !== '';
        break;
      case 'list_item_close':
        parent = parent?.parent;
        break;
      case 'heading_open':
      case 'paragraph_open':
        if (parent && tokens[position - 1]?.type === 'list_item_open') {
          const box = BOX.exec(inline);
          if (box) parent.box = box[1]?.trim() || ' ';
          parent.text = inline.slice(box?.[0].length);
        } else if (token.type === 'paragraph_open' || quotes > 0) {
          add('paragraph', inline);
        } else {
          const level = Number(token.tag.slice(1));
          while (heading && (heading.level ?? 0) >= level) heading = heading.heading;
          heading = add('heading', inline);
          heading.level = level;
        }
        break;
      case 'fence':
        add('fence', token.content).language = token.info.trim().split(/\s/, 1)[0]?.toLowerCase() ?? '';
        break;
      case 'comment':
        add('comment', '');
        break;
    }
  });
  return page;
}

function frontMatterLength(lines: string[]): number {
  // A rule above a title or a list is not front matter.
  if (lines[0]?.trimEnd() !== '---') return 0;
  const close = lines.findIndex((line, index) => index > 0 && /^(---|\.\.\.)\s*$/.test(line));
  const first = lines.slice(1, close).find((line) => line.trim() !== '' && !line.startsWith('#'));
  return close > 0 && (first === undefined || /^["']?[\w-]+["']?\s*:/.test(first)) ? close + 1 : 0;
}

function comment(state: StateBlock, start: number, limit: number, silent: boolean): boolean {
  if (!state.src.startsWith('<!--', (state.bMarks[start] ?? 0) + (state.tShift[start] ?? 0))) return false;
  if (silent) return true;
  let last = start;
  while (last < limit - 1 && !state.src.slice(state.bMarks[last], state.eMarks[last]).includes('-->')) last++;
  state.line = last + 1;
  state.push('comment', '', 0).map = [start, state.line];
  return true;
}

/** `block` and the blocks that follow it, up to line `end`. */
export function blocksFrom(page: Page, block: Block, end = block.end): Block[] {
  let last = block.index + 1;
  while ((page.blocks[last]?.start ?? Infinity) < end) last++;
  return page.blocks.slice(block.index, last);
}

/** The line of the next heading, of any level. */
export function sectionEnd(page: Page, heading: Block): number {
  let next = heading.index + 1;
  while (page.blocks[next] && page.blocks[next]?.kind !== 'heading') next++;
  return page.blocks[next]?.start ?? page.lines.length;
}

/** The headings above a block, below the title. */
export function trail(block: Block): string {
  const lines: string[] = [];
  for (let above = block.heading; above && above.level !== 1; above = above.heading) {
    lines.unshift(`${'#'.repeat(above.level ?? 2)} ${above.text.slice(0, 200)}`);
  }
  return lines.join('\n');
}

export function isProse(block: Block): boolean {
  return block.kind !== 'fence' && block.kind !== 'comment';
}

export function isTicked(block: Block): boolean {
  return block.box === 'x' || block.box === 'X';
}

export function textOf(page: Page, { start, end }: Range): string {
  const lines = page.lines.slice(start, end);
  const indent = /^\s*/.exec(lines[0] ?? '')?.[0] ?? '';
  return lines
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line))
    .join('\n')
    .trim();
}

/** The caret goes under `fragment`, or else under the line's first character. */
export function placeOf(page: Page, line: number, fragment?: string): Place {
  const source = page.lines[line] ?? '';
  const column = fragment === undefined ? source.search(/\S/) : source.indexOf(fragment);
  return { file: page.file, line: line + 1, column: Math.max(column, 0) + 1, source };
}

export function warn(page: Page, line: number, message: string): void {
  page.warnings.push({ file: page.file, line: line + 1, message });
}
