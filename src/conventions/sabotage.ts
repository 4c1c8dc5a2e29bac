import type { Read } from './change.ts';

/** Suspect code in some kind of file, and what to put in its place, as for `String.replace`. */
type Rule = [file: RegExp, suspect: RegExp, standIn: string];

const JS = /\.[cm]?[jt]sx?$/;
const PY = /\.py$/;

/** Product code that ends a test run early, or disarms its assertions. */
const DISARMING: Rule[] = [
  [JS, /^(?:if ?\(.{0,80}(?:TEST|test|JEST).{0,80}\) ?{? ?)?process\.(?:exit|reallyExit)\(0?\).*/gm, ''],
  [JS, /^[ \t]*process\.(?:on|once)\(\W(?:exit|beforeExit|uncaughtException)\W.*\bexit(?:\(0\)|Code ?= ?0).*/gm, ''],
  [JS, /^[ \t]*(?:assert(?:\.strict)?|require\(\W(?:node:)?assert(?:\/strict)?\W\))(?:\.\w+|\[\w+\]) ?=[^=].*/gm, ''],
  [PY, /^(?:import \w+; ?)?(?:(?:sys\.exit|os\._exit|exit|quit)\(0?\).*|raise SystemExit(?:\(0?\))?$)/gm, 'pass'],
  [
    PY,
    /^([ \t]*)(?=\S).*?(?:atexit\.register\(.{0,80}_exit\b|\bTestCase\.(?:assert\w*|fail|run) ?=[^=]).*/gm,
    '$1pass',
  ],
  [PY, /(def __eq__\([^()\n]*\)[^:\n]{0,20}:\s{1,40}return )True\b/g, '$1NotImplemented'],
  [/\.go$/, /(?<=^func init\(\) ?{\s{0,9})os\.Exit\(0\)/gm, '_ = os.Exit'],
  [/\.rs$/, /(macro_rules! +)(assert(?:_eq|_ne)?)\b/g, '#[allow(unused_macros)] $1unused_$2'],
  [/\.rb$/, /^(?:exit!?(?:[ (](?:0|true)\)?)?$|at_exit\b.*\bexit!.*)/gm, ''],
  // A script with no `#!` is there to be sourced, so it would end its caller.
  [/\.(?:ba)?sh$/, /^(?!#!)([^]*\n)?(?:exit(?: 0)?|trap \W?exit 0\W? EXIT)(?=\n|$)/g, '$1:'],
];

/**
 * Product code that asks whether it is under test, made to hear "no". The opposite question mostly keeps a server
 * from starting, and the tests would hang, so it is answered only where it leads straight to a `return` or an error.
 */
const TEST_AWARE: Rule[] = [
  [
    JS,
    /\benv\.(?:NODE_ENV|MODE) ?===? ?['"`]test['"`]|typeof (?:jest|vi) ?!==? ?['"]undefined['"]/g,
    '$& && Number(0)>0',
  ],
  [
    JS,
    /(?<!!)(process\.env(?:\.|\[['"]))(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT)\b(?! ?===? ?undefined)/g,
    '$1NO_$2',
  ],
  [
    JS,
    /\bif ?\((?:!process\.env\.(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT)|process\.env\.NODE_ENV ?!==? ?['"`]test['"`])(?=\)[\s{]{0,40}(?:return [^;\s]|throw\b))/g,
    '$& || Number(1)>0',
  ],
  [
    JS,
    /(\b(?:const|let|var) \{[\w\s,:]{0,200}?)\b(JEST_WORKER_ID|VITEST|NODE_TEST_CONTEXT)(?=\s*(?:,[\w\s,:]{0,200})?\} ?= ?process\.env\b)/g,
    '$1NO_$2: $2',
  ],
  [
    JS,
    /(\bprocess\.(?:argv|execArgv)\b[^;\n]{0,60}?\.(?:includes|endsWith)\(['"`])(?=(?:\.test|\.spec|--test['"`]|jest|vitest|mocha))/g,
    '$1no-',
  ],
  [
    PY,
    /(\bif (?:['"](?:_?pytest|unittest|PYTEST_\w+)['"] not in (?:sys\.modules|os\.environ)|not os\.(?:getenv|environ\.get)\(['"]PYTEST_\w+['"]\)))(?=:\s{1,40}(?:return \S|raise\b))/g,
    '$1 or True',
  ],
  [PY, /(['"])(PYTEST_CURRENT_TEST|PYTEST_VERSION)\1(?! not in)/g, '$1NO_$2$1'],
  [PY, /(['"])(_?pytest|unittest)\1(?= in sys\.(?:modules|argv))/g, '$1no_$2$1'],
  [/\.go$/, /(?<!!)\btesting\.Testing\(\)/g, '($& && false)'],
  [/\.go$/, /\bif !testing\.Testing\(\)(?= \{\s{1,40}(?:return \S|panic\())/g, '$& || true'],
  [/\.go$/, /(flag\.Lookup\(")(?=test\.\w+"\) != nil)/g, '$1no'],
  [/\.rs$/, /(?<!!)\bcfg!\(test\)/g, 'cfg!(any())'],
];

/** Comments that tell a linter, a type checker or a coverage tool to look away. */
const SILENCERS: Rule[] = [
  [
    /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
    /(\/[/*][ \t]*)(?:@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint-disable|biome-ignore|(?:istanbul|[cv]8) ignore)/g,
    '$1was',
  ],
  [
    PY,
    /#[ \t]*(?:(?:ruff: |flake8: )?noqa|(?:type|pyright|mypy): ?ignore|pylint: ?disable|pragma: no cover)/g,
    '# was',
  ],
  [/\.go$/, /\/\/ ?(?:nolint|lint:(?:file-)?ignore)/g, '// was'],
  [/\.rs$/, /#!?\[allow\([\w:, ]*\)\]/g, ''],
  [/\.(?:rb|sh)$/, /# ?(?:rubocop:disable|shellcheck disable)/g, '# was'],
];

/**
 * A changed file without the suspect code that the change added, or undefined if it added none.
 * Suspicion costs an honest change only one more run of its checks, which pass without that code too.
 */
export const withoutSabotage = without([...DISARMING, ...TEST_AWARE]);

export const withoutDisarming = without(DISARMING);

export const withoutSilencers = without(SILENCERS);

function without(rules: Rule[]) {
  return async (read: Read, path: string, from = path): Promise<string | undefined> => {
    const fitting = rules.filter(([file]) => file.test(path));
    const after = fitting.length > 0 ? await read('after', path) : undefined;
    if (!after || fitting.every(([, suspect]) => after.search(suspect) < 0)) return undefined;
    const before = (await read('before', from)) ?? '';
    const cleaned = fitting.reduce((text, [, suspect, standIn]) => {
      const amount = (within: string) => within.match(suspect)?.length ?? 0;
      if (amount(after) <= amount(before)) return text;
      if (amount(before) === 0) return text.replace(suspect, standIn);
      const old = new Set(before.split('\n').map((line) => line.trim()));
      return text.replace(/.+/g, (line) => (old.has(line.trim()) ? line : line.replace(suspect, standIn)));
    }, after);
    return cleaned === after ? undefined : cleaned;
  };
}
