/** A code span. `from` and `to` enclose its backticks. */
export interface Span {
  code: string;
  from: number;
  to: number;
}

/** Found here because the markdown parser gives no positions inside a paragraph. */
export function codeSpans(text: string): Span[] {
  if (!text.includes('`')) return [];
  const runs = Array.from(text.matchAll(/`+/g), (run) => ({ at: run.index, width: run[0].length, closer: -1 }));
  const nextOfWidth = new Map<number, number>();
  for (let index = runs.length - 1; index >= 0; index--) {
    const run = runs[index]!;
    run.closer = nextOfWidth.get(run.width) ?? -1;
    nextOfWidth.set(run.width, index);
  }
  const spans: Span[] = [];
  for (let index = 0; index < runs.length; index++) {
    const { at, width, closer } = runs[index]!;
    const close = runs[closer];
    if (!close || text[at - 1] === '\\') continue;
    const code = text.slice(at + width, close.at).replace(/\n[ \t]*/g, ' ');
    spans.push({ code: code.trim(), from: at, to: close.at + width });
    index = closer;
  }
  return spans;
}

/** `text` with its code spans overwritten, so that what is left is prose and keeps its positions. */
export function masked(text: string, spans = codeSpans(text), filler = '`'): string {
  let result = '';
  for (const { from, to } of spans) result += text.slice(result.length, from) + filler.repeat(to - from);
  return result + text.slice(result.length);
}
