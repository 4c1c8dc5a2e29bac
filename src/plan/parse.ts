import MarkdownIt, { type MarkdownIt as Parser, type StateBlock, type Token } from 'markdown-it';
import { Refusal } from '../text/refusal.ts';
import { mendFences } from './fences.ts';
import { placeOf, warn, type Block, type Page } from './markdown.ts';
import type { Source } from './plan.ts';

const MAX_NESTING = 100;
/** `[P]` in a legend and `[1]` in a citation are no boxes, and neither is the link `[x](url)`. */
const BOX = /^\[([ \u3000xX~/!?>-]?)\](?!\([^)\s]{2,}\))(?:\\?\*(?=\s))?\s*/;

const UNDERLINE = /[^\n]\n[ \t>]*(?:=+|-+)[ \t]*$/m;

const fullParser = parserWithout();
// The search for an underline reads each paragraph twice, and few plans have one.
const quickParser = parserWithout('lheading');

function parserWithout(...rules: string[]): Parser {
  // People indent lists freely and wrap them in tags, so neither indentation nor HTML may hide one.
  const parser = new MarkdownIt({ maxNesting: MAX_NESTING }).disable([
    'code',
    'table',
    'reference',
    'html_block',
    ...rules,
  ]);
  parser.block.ruler.before('fence', 'comment', comment, { alt: ['paragraph'] });
  return parser;
}

export function parsePage({ path, text, finished = false }: Source): Page {
  const lines = text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .split('\n');
  const bodyStart = frontMatterLength(lines);
  const frontMatter = lines.slice(1, Math.max(1, bodyStart - 1)).join('\n');
  const page: Page = { file: path, lines, frontMatter, finished, blocks: [], warnings: [] };
  const body = lines.slice().fill('', 0, bodyStart);
  for (const { line, message } of mendFences(body)) warn(page, line, message);
  // Text that was pasted from a web page has no-break spaces, which markdown would not take for spaces.
  new BlockReader(body.join('\n').replaceAll('\u00a0', ' '), page).read();
  return page;
}

/** Makes blocks of markdown-it's tokens as they come. To keep the tokens would cost more than the whole parse. */
class BlockReader extends fullParser.block.State {
  private readonly page: Page;
  /** A rule fills a token in after pushing it, so each is read when the next one comes. */
  private readonly token = new this.Token('', '', 0);
  private item: Block | undefined;
  private heading: Block | undefined;
  private quotes = 0;
  /** The next words are the item's own. */
  private opensItem = false;
  /** Of the heading or paragraph whose words come next. */
  private headingLevel = 0;

  constructor(text: string, page: Page) {
    super(text, UNDERLINE.test(text) ? fullParser : quickParser, {}, []);
    this.page = page;
  }

  read(): void {
    this.md.block.tokenize(this, 0, this.lineMax);
    this.take(this.token);
  }

  override push(type: string, tag: string, nesting: Token['nesting']): Token {
    const { token } = this;
    this.take(token);
    token.type = type;
    token.tag = tag;
    token.nesting = nesting;
    token.info = '';
    this.level += nesting;
    if (type === 'list_item_close') {
      this.item!.end = this.line;
      this.item = this.item!.parent;
    }
    return token;
  }

  private take({ type, tag, nesting, info, content, map }: Token): void {
    // The parser drops whatever lies deeper, without a word.
    if (nesting === 1 && this.level >= MAX_NESTING - 1) {
      throw new Refusal('lists or quotes are nested too deeply to read', {
        at: placeOf(this.page, map![0]),
        hint: `Keep lists under ${MAX_NESTING / 2} levels.`,
      });
    }
    switch (type) {
      case 'paragraph_open':
      case 'heading_open':
        this.headingLevel = type === 'heading_open' ? Number(tag[1]) : 0;
        return;
      case 'inline':
        this.takeWords(content, map![0]);
        break;
      case 'blockquote_open':
      case 'blockquote_close':
        this.quotes += nesting;
        break;
      case 'list_item_open':
        this.item = this.add('item', '', map![0]);
        this.item.numbered = info !== '';
        break;
      case 'fence':
        this.add('fence', content, map![0], map![1]).language = /\S+/.exec(info)?.[0].toLowerCase() ?? '';
        break;
      case 'comment':
        this.add('comment', '', map![0], map![1]);
        break;
    }
    this.opensItem = type === 'list_item_open';
  }

  private takeWords(words: string, start: number): void {
    const { item, headingLevel } = this;
    if (item && this.opensItem) {
      const box = words[0] === '[' ? BOX.exec(words) : null;
      if (box) item.box = box[1]?.trim() || ' ';
      item.text = box ? words.slice(box[0].length) : words;
    } else if (headingLevel === 0 || this.quotes > 0) {
      this.add('paragraph', words, start);
    } else {
      while (this.heading && this.heading.level! >= headingLevel) this.heading = this.heading.heading;
      this.heading = this.add('heading', words, start);
      this.heading.level = headingLevel;
    }
  }

  private add(kind: Block['kind'], text: string, start: number, end = this.line): Block {
    const { blocks } = this.page;
    // Every field is set, so that all blocks have one shape and the code that reads them stays fast.
    const block: Block = {
      kind,
      start,
      end,
      text,
      index: blocks.length,
      parent: this.item,
      heading: this.heading,
      quoted: this.quotes > 0,
      level: undefined,
      numbered: undefined,
      box: undefined,
      language: undefined,
    };
    blocks.push(block);
    return block;
  }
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
