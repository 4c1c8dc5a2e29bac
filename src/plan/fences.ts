import { taskHeading } from './task-heading.ts';

const FENCE = /^(\s*(?:[-*+]\s+|\d+[.)]\s+)?)(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;

interface Problem {
  line: number;
  message: string;
}

/**
 * People put fences inside a markdown sample that is fenced at the same length. Markdown ends the sample at the first
 * inner fence, so the rest of it leaks into the plan. Where the fences pair up, the outer pair is made longer in `lines`.
 */
export function mendFences(lines: string[]): Problem[] {
  const problems: Problem[] = [];
  let searchedTo = 0;
  for (let open = 0; open < lines.length; open++) {
    const opener = FENCE.exec(lines[open]!);
    if (!opener) continue;
    const marker = opener[2]!;
    const infoAt = (line: number): string | undefined => {
      const other = FENCE.exec(lines[line]!);
      return other?.[2]!.startsWith(marker) ? other[3] : undefined;
    };
    let close = open + 1;
    let inner: number | undefined;
    for (let info; close < lines.length && (info = infoAt(close)) !== ''; close++) if (info) inner ??= close;
    if (close === lines.length)
      problems.push({ line: open, message: 'this fence is never closed, so any step below it is not read' });
    if (inner !== undefined) {
      problems.push({
        line: inner,
        message: `a fence opens inside the fence of line ${open + 1}, which has the same length; make the outer one longer`,
      });
    }
    if (inner !== undefined && open >= searchedTo && /^(markdown|mdx?|text|)$/i.test(opener[3]!)) {
      let depth = 1;
      for (searchedTo = open + 1; searchedTo < lines.length && depth > 0; searchedTo++) {
        const info = infoAt(searchedTo);
        if (info !== undefined) depth += info === '' ? -1 : 1;
        // More likely, then, the sample was never closed.
        else if (searchedTo > close && lines[searchedTo]!.startsWith('#') && taskHeading(lines[searchedTo]!)) break;
      }
      if (depth === 0) {
        close = searchedTo - 1;
        for (const line of [open, close]) lines[line] = lines[line]!.replace(marker, marker.repeat(4));
      }
    }
    open = close;
  }
  return problems;
}
