// Text laid out in a terminal's cells.

/** Latin letters, dashes, quotes and our own marks, which take one cell each. */
const NARROW = /^[ -~À-ɏ‐-…→✓✗⊘▸·│━─]*$/;
// oxlint-disable-next-line no-control-regex
const PAINT = /\x1b\[\d+m/g;

export function widthOf(text: string): number {
  const bare = text.includes('\x1b') ? text.replace(PAINT, '') : text;
  if (NARROW.test(bare)) return bare.length;
  // Loading the Unicode tables takes longer than a cached `check`, so only text that needs them pays.
  return (require('string-width') as typeof import('string-width')).default(bare);
}

/** Spares the measuring, since no character takes more than two cells. */
function surelyFits(text: string, most: number): boolean {
  return text.length * 2 <= most;
}

/** Cuts unpainted text to at most `most` cells, between two characters, and shows that it did. */
export function clip(text: string, most: number): string {
  if (surelyFits(text, most) || widthOf(text) <= most) return text;
  if (most < 1) return '';
  if (NARROW.test(text)) return `${text.slice(0, most - 1)}…`;
  let kept = '';
  let room = most - 1;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if ((room -= widthOf(segment)) < 0) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** One huge name should not push every other row aside. */
const WIDEST = 40;

/** Pads cells to line up, leaving out columns with nothing in them. `right` lists the columns of numbers. */
export function align(rows: readonly (readonly string[])[], right: readonly number[] = []): string[] {
  const widths: number[] = [];
  const sizes = rows.map((row) => row.map(widthOf));
  for (const row of sizes) {
    row.forEach((size, column) => (widths[column] = Math.max(widths[column] ?? 0, Math.min(WIDEST, size))));
  }
  return rows.map((row, index) =>
    row
      .map((cell, column) => {
        const gap = ' '.repeat(Math.max(0, widths[column]! - sizes[index]![column]!));
        return right.includes(column) ? gap + cell : cell + gap;
      })
      .filter((_, column) => widths[column])
      .join('  '),
  );
}

/** Breaks one unpainted line between words. A word that is wider than a line, such as a path, stays whole. */
export function wrap(text: string, most: number): string[] {
  if (text && surelyFits(text, most)) return [text];
  const lines: string[] = [];
  let room = 0;
  for (const word of text.split(' ').filter(Boolean)) {
    const width = widthOf(word);
    const fits = width < room;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
    room = (fits ? room - 1 : most) - width;
  }
  return lines;
}
