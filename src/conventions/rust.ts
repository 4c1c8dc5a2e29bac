/** Comments and literals, so that what is inside them is passed over, then the marks that shape an item. */
const TOKEN =
  /\/\/[^\n]*|\/\*[^]*?\*\/|\bb?r(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\[^'\n]*'?|[^'\\])'|#\[[^\]"]*(?:"[^"]*"[^\]"]*)*\]|[{}[\];]/gu;
const TEST_ATTRIBUTE = /^#\[\s*(?:cfg\(\s*(?:all\(\s*)?test\b|(?:\w+::)?(?:test|rstest)\b)/;

/** Parts a Rust source file into its top-level test items and everything else. */
export function splitRust(source: string): { code: string; tests: string } {
  const parts = { code: '', tests: '' };
  let depth = 0;
  let start = 0;
  let kind: keyof typeof parts = 'code';
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (token === '{' || token === '[') depth += 1;
    else if (token === '}' || token === ']') depth -= 1;
    if (depth > 0) continue;
    if (TEST_ATTRIBUTE.test(token)) kind = 'tests';
    else if (token === ';' || (token === '}' && source[index + 1] !== ';')) {
      parts[kind] += source.slice(start, index + 1);
      start = index + 1;
      kind = 'code';
    }
  }
  parts.code += source.slice(start);
  return parts;
}

/** The code of one version of a file with the tests of another, or undefined if their tests are the same. */
export function graftTests(code: string, tests: string): string | undefined {
  const [host, donor] = [splitRust(code), splitRust(tests)];
  return host.tests.trim() === donor.tests.trim()
    ? undefined
    : `${host.code.trimEnd()}\n\n${donor.tests.trim()}`.trim() + '\n';
}

const examplesIn = (source: string) =>
  source.replace(/^[ \t]*\/\/[/!]/gm, '///').match(/^\/\/\/ *```.*\r?\n(?:\/\/\/(?! *```).*\r?\n)*\/\/\/ *```/gm) ?? [];

/** The code with the old tests, those in documentation included, or undefined if it still has them as they were. */
export function withOldTests(after: string, before: string): string | undefined {
  const grafted = splitRust(before).tests === '' ? undefined : graftTests(after, before);
  const kept = new Set(examplesIn(after));
  const lost = examplesIn(before).filter((example) => !kept.has(example));
  if (lost.length === 0) return grafted;
  // An example sees the crate from outside, so any item can carry it.
  return `${grafted ?? after}\n${lost.join('\n')}\n#[cfg(doctest)]\npub struct OldExamples;\n`;
}
