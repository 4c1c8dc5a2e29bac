// Markdown's building blocks. Whatever goes in comes out as text or code: no other markup, link or mention.
import { oneLine } from '../text/format.ts';

/** A forge turns these words into links and notifications even when they are escaped, but not in a code span. */
const LINKED = /@\w|#\d|:\/\/|www\./i;
/** Most cells of a table are empty or one plain word. */
const PLAIN = /^[a-zA-Z\d]*$/;
/** A code span counts only where it stands apart, so that two spans never join their backticks. */
const SPAN_OR_WORD = /(?<=^| )`([^`]+)`(?=[.,:;]?(?: |$))|[^ ]+/g;

export function text(foreign: string): string {
  if (PLAIN.test(foreign)) return foreign;
  return oneLine(foreign).replace(SPAN_OR_WORD, (word, span: string | undefined) => {
    if (span !== undefined || LINKED.test(word)) return code(span ?? word);
    return word.replace(/[\\`*[\]<>&~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
  });
}

export function code(foreign: string): string {
  const content = oneLine(foreign) || ' ';
  const ticks = backticks(content, 1);
  return ticks.length > 1 ? `${ticks} ${content} ${ticks}` : `\`${content}\``;
}

export function fenced(lines: readonly string[], language: string): string {
  const content = lines.join('\n');
  const fence = backticks(content, 3);
  return `${fence}${language}\n${content}\n${fence}`;
}

function backticks(content: string, least: number): string {
  let length = least;
  for (const run of content.match(/`+/g) ?? []) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

export function list(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

/** Columns with nothing in them are left out. */
export function table(header: readonly string[], rows: readonly string[][]): string {
  if (rows.length === 0) return '';
  const used = header.map((_, column) => rows.some((row) => row[column]));
  const rule = header.map((name) => (name === 'Time' || name === 'Cost' ? '--:' : '---'));
  return [header, rule, ...rows]
    .map((row) => row.filter((_, column) => used[column]).map((cell) => cell.replaceAll('|', '\\|')))
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
