/** A code span. `from` and `to` enclose its backticks. */
export interface Span {
  code: string;
  from: number;
  to: number;
}

/** Found here because the markdown parser gives no positions inside a paragraph. */
export function codeSpans(text: string): Span[] {
  const spans: Span[] = [];
  const unclosed: number[] = [];
  const endOfRun = (start: number): number => {
    while (text[start] === '`') start++;
    return start;
  };
  for (let from = text.indexOf('`'); from >= 0;) {
    const inside = endOfRun(from);
    const width = inside - from;
    const opens = text[from - 1] !== '\\' && !unclosed.includes(width);
    let close = opens ? text.indexOf('`', inside) : -1;
    while (close >= 0 && endOfRun(close) - close !== width) close = text.indexOf('`', endOfRun(close));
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

/** `text` with its code spans overwritten, so that what is left is prose and keeps its positions. */
export function masked(text: string, spans = codeSpans(text), filler = '`'): string {
  let result = '';
  for (const { from, to } of spans) result += text.slice(result.length, from) + filler.repeat(to - from);
  return result + text.slice(result.length);
}
