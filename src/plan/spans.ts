/** A code span. `from` and `to` enclose its backticks. */
export interface Span {
  code: string;
  from: number;
  to: number;
}

/** Found here because the markdown parser gives no positions inside a paragraph. */
export function codeSpans(text: string): Span[] {
  const spans: Span[] = [];
  if (!text.includes('`')) return spans;
  const unclosed: number[] = [];
  for (let from = text.indexOf('`'); from >= 0;) {
    const inside = endOfRun(text, from);
    const width = inside - from;
    const opens = text[from - 1] !== '\\' && !unclosed.includes(width);
    let close = opens ? text.indexOf('`', inside) : -1;
    while (close >= 0 && endOfRun(text, close) - close !== width) close = text.indexOf('`', endOfRun(text, close));
    if (close >= 0) {
      const code = text.slice(inside, close).trim();
      spans.push({ code: code.includes('\n') ? code.replace(/\n[ \t]*/g, ' ') : code, from, to: close + width });
    } else if (opens) {
      unclosed.push(width);
    }
    from = text.indexOf('`', close >= 0 ? close + width : inside);
  }
  return spans;
}

function endOfRun(text: string, start: number): number {
  while (start < text.length && text[start] === '`') start++;
  return start;
}

/** As `matchAll`, which spends more on copying its pattern than on a line. `pattern` is global and never matches ''. */
export function matches(text: string, pattern: RegExp): RegExpExecArray[] {
  const found: RegExpExecArray[] = [];
  for (let match; (match = pattern.exec(text));) found.push(match);
  return found;
}

/** `text` with its code spans overwritten, so that what is left is prose and keeps its positions. */
export function masked(text: string, spans = codeSpans(text), filler = '`'): string {
  if (spans.length === 0) return text;
  let result = '';
  for (const { from, to } of spans) result += text.slice(result.length, from) + filler.repeat(to - from);
  return result + text.slice(result.length);
}
