import { parse, TomlError } from 'smol-toml';
import * as v from 'valibot';
import { Refusal, suggest } from '../text/refusal.ts';
import { BadSetting, type SettingPath } from './bad-setting.ts';
import { expandGates } from './gates.ts';
import { locate } from './locate.ts';
import { configSchema, type Config } from './schema.ts';

/** `file` is only for messages. */
export function parseConfig(saved: string, file: string): Config {
  const text = saved.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const place = ({ line, column }: { line: number; column: number }) => {
    return { file, line, column, source: text.split('\n')[line - 1] ?? '' };
  };
  try {
    const config = validate(parse(text));
    checkReferences(config);
    return config;
  } catch (error) {
    if (error instanceof BadSetting) {
      throw new Refusal(error.message, { ...error.details, at: place(locate(text, error.path)) });
    }
    if (error instanceof TomlError) {
      const cause = error.message.split('\n')[0]!.replace('Invalid TOML document: ', '');
      const at = place(error);
      throw new Refusal(`${file} is not valid TOML: ${cause}`, { at, hint: syntaxHint(at.source) });
    }
    throw error;
  }
}

function syntaxHint(line: string): string | undefined {
  if (line.includes('\0')) return 'Save the file as UTF-8.';
  if (/[“”‘’]/.test(line)) return 'Use straight quotes.';
  if (/^[^"'#=]*=\s*(?!true|false)\d*[a-z./]/i.test(line)) return 'Text needs quotes, as in run = "npm test".';
  if (/^\s*\[[^"']*[:/@][^"']*\]/.test(line)) return 'Such a name needs quotes, as in [gates."test:unit"].';
  if (/=\s*".*\\/.test(line)) return "A backslash stays as it is between 'single quotes'.";
  return undefined;
}

function validate(document: unknown): Config {
  const result = v.safeParse(configSchema, document);
  if (result.success) return result.output;
  // A misspelt `run` is both unknown and missing, and the first of these says more.
  throw explain(result.issues.find((issue) => issue.expected === 'never') ?? result.issues[0]);
}

function explain(issue: v.BaseIssue<unknown>): BadSetting {
  const path = (issue.path ?? []).map(({ key }) => key as string | number);
  const name = path.filter((key) => typeof key === 'string').join('.');
  if (issue.expected === 'never') {
    return new BadSetting(
      path,
      `unknown setting "${name}"`,
      suggest(String(path.at(-1)), settingsAt(path.slice(0, -1))),
    );
  }
  if (issue.input === undefined) return new BadSetting(path, `"${name}" is missing`);
  if (issue.kind === 'validation') return new BadSetting(path, `"${name}" ${issue.message}`);
  const wanted = (issue.expected ?? '').replace(/^\(|\)$/g, '').split(' | ');
  const found = typeof issue.input === 'object' ? inWords(issue.received) : issue.received;
  const message = `"${name}" must be ${wanted.map(inWords).join(' or ')}, not ${found}`;
  const forgotBrackets = issue.expected === 'Array' && typeof issue.input === 'string';
  return new BadSetting(path, message, forgotBrackets ? `Write [${JSON.stringify(issue.input)}].` : undefined);
}

function inWords(type: string): string {
  const words = {
    string: 'text in quotes',
    number: 'a number',
    boolean: 'true or false',
    Array: 'a list',
    Object: 'a table',
  };
  return words[type as keyof typeof words] ?? type;
}

interface SchemaNode {
  wrapped?: SchemaNode;
  entries?: Record<string, SchemaNode>;
  value?: SchemaNode;
  pipe?: SchemaNode[];
}

function settingsAt(path: SettingPath): string[] {
  const unwrap = (node?: SchemaNode): SchemaNode | undefined =>
    node?.wrapped ? unwrap(node.wrapped) : (node?.pipe?.find((part) => part.entries ?? part.value) ?? node);
  let node = unwrap(configSchema as unknown as SchemaNode);
  for (const key of path) node = unwrap(node?.entries?.[key] ?? node?.value);
  return Object.keys(node?.entries ?? {});
}

function checkReferences(config: Config): void {
  const tiers = Object.keys(config.tiers);
  for (const [name, { tier }] of Object.entries(config.gates)) {
    if (tier === undefined || tiers.includes(tier)) continue;
    const hint = suggest(tier, tiers) ?? `Declare it under [tiers], as in ${tier} = {}.`;
    throw new BadSetting(
      ['gates', name, 'tier'],
      `gate "${name}" is in the tier "${tier}", which is not declared`,
      hint,
    );
  }
  for (const name of Object.keys(config.roles)) {
    if (/^(human|tester)$/i.test(name)) {
      throw new BadSetting(['roles', name], `a role cannot be called "${name}"`, 'Messages use that address already.');
    }
  }
  expandGates(config);
}
