/** Marks every line as somebody's words, so that none can pass for a heading or for another speaker. */
export function quoted(text: string, gutter = '> '): string {
  return text.replace(/^/gm, gutter);
}
