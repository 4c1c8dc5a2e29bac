import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';

/** Gives `after` with the scripts and runner settings of `before`, or undefined if those did not change. */
type Restore = (before: string | undefined, after: string) => string | undefined;

type Table = Record<string, unknown>;

const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null;

export const valueAt = (table: unknown, keys: string[]): unknown =>
  keys.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), table);

function setValue(table: Table, [key = '', ...rest]: string[], value: unknown): void {
  if (rest.length > 0) setValue(isTable(table[key]) ? table[key] : (table[key] = {}), rest, value);
  else if (value === undefined) delete table[key];
  else table[key] = value;
}

function tableOf(read: (text: string) => unknown, text: string | undefined): Table | undefined {
  try {
    const value = text === undefined ? {} : read(text.trimStart());
    return isTable(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const readPackage = (text: string | undefined): Table | undefined => tableOf(JSON.parse, text);

export const readDeno = (text: string | undefined): Table | undefined => tableOf(parseWithComments, text);

/** Deno takes comments and trailing commas in both files. Strings are matched first, so that they are kept whole. */
export function parseWithComments(text: string): unknown {
  const bare = text.replace(/("(?:\\.|[^"\\])*")|\/\/.*|\/\*[^]*?\*\//g, '$1');
  return JSON.parse(bare.replace(/("(?:\\.|[^"\\])*")|,(?=\s*[}\]])/g, '$1'));
}

function structured(
  read: (text: string) => unknown,
  write: (table: Table, like: string) => string,
  settings: string,
): Restore {
  const paths = settings.split(/\s+/).map((setting) => setting.split('.'));
  return (before, after) => {
    const [old, now] = [tableOf(read, before), tableOf(read, after)];
    // Mending a manifest that nothing could read is honest work; breaking one is not.
    if (!old) return undefined;
    if (!now) return before;
    const changed = paths.filter((keys) => !isDeepStrictEqual(valueAt(old, keys), valueAt(now, keys)));
    for (const keys of changed) setValue(now, keys, valueAt(old, keys));
    return changed.length > 0 ? write(now, after) : undefined;
  };
}

const matches = (text: string, pattern: RegExp): string[] => text.match(pattern) ?? [];

const sameMatches = (a: string, b: string, pattern: RegExp) =>
  matches(a, pattern).join('').replace(/\s/g, '') === matches(b, pattern).join('').replace(/\s/g, '');

/** For a format whose settings are sections that may stand anywhere. */
function sections(settings: RegExp): Restore {
  return (before = '', after) =>
    sameMatches(before, after, settings)
      ? undefined
      : [after.replace(settings, ''), ...matches(before, settings)].join('\n');
}

/** For a build file whose settings cannot be moved about: the old file, given the new dependencies. */
function buildFile(settings: RegExp, dependencies: RegExp): Restore {
  return (before, after) => {
    if (sameMatches(before ?? '', after, settings)) return undefined;
    if (before === undefined) return undefined;
    const blocks = matches(after, dependencies);
    return before.replace(dependencies, (block) => blocks.shift() ?? block);
  };
}

const gradle = buildFile(
  /^(?:test|tasks\.(?:test|named\W+test|withType\W+Test))\b[^\n]*\{\s*$[^]*?^\}|^.*\b(?:test|Test|ignoreFailures|sourceSets)\b(?![:'"-]).*$/gm,
  /^dependencies\s*\{[^]*?^\}/gm,
);

// A formatter may be among the checks.
const writeJson = (table: Table, like: string) => `${JSON.stringify(table, null, /^[ \t]+/m.exec(like)?.[0])}\n`;

const deno = structured(parseWithComments, writeJson, 'tasks test exclude lint fmt compilerOptions');

const MANIFESTS = new Map<string, Restore>(
  Object.entries({
    'package.json': structured(
      JSON.parse,
      writeJson,
      'scripts config wireit jest mocha ava tap c8 nyc babel eslintConfig eslintIgnore prettier',
    ),
    'deno.json': deno,
    'deno.jsonc': deno,
    'pyproject.toml': structured(
      parse,
      (table) => stringify(table),
      `tool.pytest tool.coverage tool.tox tool.ruff tool.mypy tool.pyright tool.pylint tool.black tool.poe
       tool.pdm.scripts tool.hatch.envs.default.scripts project.entry-points.pytest11 tool.poetry.plugins.pytest11`,
    ),
    'Cargo.toml': structured(
      parse,
      (table) => stringify(table),
      `test lib.test lib.doctest lib.harness package.autotests profile.test profile.dev.debug-assertions
       profile.dev.overflow-checks lints workspace.lints workspace.default-members`,
    ),
    'setup.cfg': sections(/^\[(?:tool:pytest|flake8|mypy|coverage:|tox:|testenv).*(?:\r?\n(?!\[).*)*/gm),
    'pom.xml': buildFile(
      /<artifactId>maven-(?:surefire|failsafe)-plugin<[^]*?<\/plugin>|<(?:skipTests|skipITs|test|groups|excludedGroups|testSourceDirectory|maven\.test\.[\w.]+|surefire\.[\w.]+)>[^<]*/g,
      /<dependencies>[^]*?<\/dependencies>/g,
    ),
    'build.gradle': gradle,
    'build.gradle.kts': gradle,
  }),
);

/** How to restore a file that mixes dependencies, which are the agent's to change, with settings, which are not. */
export const manifestAt = (path: string): Restore | undefined => MANIFESTS.get(posix.basename(path));
