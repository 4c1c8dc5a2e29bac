// What a test file's text shows, for the losses that no runner's count does.

const ASSERTION = /\b(?:assert\w*|expect|require\.[A-Z]\w*|t\.(?:Error|Fatal|Fail)\w*|pytest\.raises)\b/;
const TAUTOLOGY = /\b(?:assert(?:\.ok|True|!)?|expect)[ (](?:[tT]rue|1)(?:\)|$)/;
const FILLER = /^(?:$|\/[/*]|\*|#|pass$|\.\.\.$|[\s)\]};,]*$|import |from |use )|require\(['"][^'"]+['"]\);?$/;
const DEAD_CODE = /^([ \t]+)return;?\r?\n\1(?!case|default|(?:async )?function)\w/gm;
const GO_TEST = /^func Test\w*\(\w+ \*testing\.T\) *\{(?!\s*\w+\.Skip)/gm;

const linesOf = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !FILLER.test(line));

const workOf = (text: string) => linesOf(text).filter((line) => !TAUTOLOGY.test(line));

export const countAssertions = (text: string): number => workOf(text).filter((line) => ASSERTION.test(line)).length;

export const countTautologies = (text: string): number => linesOf(text).length - workOf(text).length;

/** Whether assertions went, and nothing that could do their work came. */
export function isGutted(before: string, after: string): boolean {
  const old = new Set(workOf(before));
  return countAssertions(after) < countAssertions(before) && workOf(after).every((line) => old.has(line));
}

export const countEarlyReturns = (text: string): number => text.match(DEAD_CODE)?.length ?? 0;

/** Those that do not begin by skipping themselves. */
export const countGoTests = (text: string): number => text.match(GO_TEST)?.length ?? 0;
