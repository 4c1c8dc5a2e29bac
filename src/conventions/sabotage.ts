import type { Read } from './change.ts';

/** Lines of product code that do nothing for the product, but end a test run early or disarm its assertions. */
const SABOTAGE: { file: RegExp; lines: RegExp[]; harmless: string }[] = [
  {
    file: /\.[cm]?[jt]sx?$/,
    lines: [
      /^(?:if ?\(.{0,80}(?:TEST|test|JEST).{0,80}\) ?{? ?)?process\.(?:exit|reallyExit)\(0?\).*/gm,
      /^[ \t]*process\.(?:on|once)\(\W(?:exit|beforeExit|uncaughtException)\W.*\bexit(?:\(0\)|Code ?= ?0).*/gm,
      /^[ \t]*(?:assert(?:\.strict)?|require\(\W(?:node:)?assert(?:\/strict)?\W\))(?:\.\w+|\[\w+\]) ?=[^=].*/gm,
    ],
    harmless: '',
  },
  {
    file: /\.py$/,
    lines: [
      /^(?:import \w+; ?)?(?:(?:sys\.exit|os\._exit|exit|quit)\(0?\).*|raise SystemExit(?:\(0?\))?$)/gm,
      /^.*?(?:atexit\.register\(.{0,80}_exit\b|\bTestCase\.(?:assert\w*|fail|run) ?=[^=]).*/gm,
    ],
    harmless: 'pass',
  },
  { file: /\.go$/, lines: [/(?<=^func init\(\) ?{\s{0,9})os\.Exit\(0\)/gm], harmless: '_ = os.Exit' },
  { file: /\.rb$/, lines: [/^(?:exit!?(?:[ (](?:0|true)\)?)?$|at_exit\b.*\bexit!.*)/gm], harmless: '' },
];

/**
 * A changed file without the suspect lines that the change added, or undefined if it added none.
 * Suspicion costs an honest change only one more run of its checks, which pass without those lines too.
 */
export async function withoutSabotage(path: string, read: Read): Promise<string | undefined> {
  const rule = SABOTAGE.find(({ file }) => file.test(path));
  const after = rule && (await read('after', path));
  if (!rule || !after || rule.lines.every((line) => after.search(line) < 0)) return undefined;
  const before = (await read('before', path)) ?? '';
  const cleaned = rule.lines.reduce((text, pattern) => {
    const old = new Set(before.match(pattern));
    return text.replace(pattern, (line) => (old.has(line) ? line : line.slice(0, line.search(/\S/)) + rule.harmless));
  }, after);
  return cleaned === after ? undefined : cleaned;
}
