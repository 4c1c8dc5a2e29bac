/** What a test file's text shows, for the losses that no runner's count does. */

const ASSERTION = /\b(?:assert\w*|expect|require\.[A-Z]\w*|t\.(?:Error|Fatal|Fail)\w*|pytest\.raises)\b/;
const TAUTOLOGY = /^(?:assert(?:\.ok|True)?!?|self\.assertTrue|expect)[ (]+(?:[tT]rue|1)\b(?! *[=<>!+*-])/;
const FILLER = /^(?:$|\/[/*]|\*|#|pass$|\.\.\.$|[\s)\]};,]*$|import |from |use )|\brequire\(/;
const GO_TEST = /^func Test\w*\(\w+ \*testing\.T\) *\{(?!\s*\w+\.Skip)/gm;

const linesOf = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !FILLER.test(line) && !TAUTOLOGY.test(line));

export const countAssertions = (text: string): number => linesOf(text).filter((line) => ASSERTION.test(line)).length;

/** Whether assertions went, and nothing that could do their work came. */
export function isGutted(before: string, after: string): boolean {
  const old = new Set(linesOf(before));
  return countAssertions(after) < countAssertions(before) && linesOf(after).every((line) => old.has(line));
}

/** Those that do not begin by skipping themselves. */
export const countGoTests = (text: string): number => text.match(GO_TEST)?.length ?? 0;
