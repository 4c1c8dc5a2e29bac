import * as v from 'valibot';
import { suggest } from '../text/refusal.ts';
import { BadSetting, type SettingPath } from './bad-setting.ts';
import { expandGates } from './gates.ts';
import { configSchema, type Config } from './schema.ts';

const TYPES: Record<string, string> = {
  string: 'text in quotes',
  number: 'a number',
  boolean: 'true or false',
  Array: 'a list',
  Object: 'a table',
};

/** Throws a BadSetting. */
export function validate(document: object): Config {
  refuseLostKeys(document, []);
  const [listed] =
    Object.entries(document).find(([key, value]) => Array.isArray(value) && key in configSchema.entries) ?? [];
  if (listed !== undefined) throw notATable([listed]);
  const result = v.safeParse(configSchema, document);
  // A misspelt `run` is both unknown and missing, and the first of these says more.
  if (!result.success) throw explain(result.issues.find(({ expected }) => expected === 'never') ?? result.issues[0]);
  checkNames(result.output);
  expandGates(result.output);
  return result.output;
}

/** The schema library drops these without a word, and a gate that is dropped is a false pass. */
function refuseLostKeys(table: object, above: SettingPath): void {
  for (const [key, value] of Object.entries(table) as [string, unknown][]) {
    const path = [...above, key];
    if (/^(__proto__|constructor|prototype)$|\0/.test(key))
      throw new BadSetting(path, `"${key}" cannot be used as a name`);
    if (typeof value === 'object' && value && !Array.isArray(value) && path.length < 4) refuseLostKeys(value, path);
  }
}

function explain(issue: v.BaseIssue<unknown>): BadSetting {
  const items = issue.path ?? [];
  // The library takes a list for a table with the keys 0, 1 and so on.
  const listAt = items.findIndex(({ type, input }) => type === 'object' && Array.isArray(input));
  const path = items.slice(0, listAt < 0 ? undefined : listAt).map(({ key }) => key as string | number);
  const name = path.filter((key) => typeof key === 'string').join('.');
  const bad = (problem: string, hint?: string) => new BadSetting(path, `"${name}" ${problem}`, hint);

  if (listAt >= 0) return notATable(path);
  if (issue.expected === 'never') {
    return new BadSetting(
      path,
      `unknown setting "${name}"`,
      suggest(String(path.at(-1)), settingsAt(path.slice(0, -1))),
    );
  }
  if (issue.input === undefined) return bad('is missing');
  if (!issue.message.startsWith('Invalid type')) return bad(issue.message);

  const wanted = (issue.expected ?? '').replace(/^\(|\)$/g, '').split(' | ');
  const found = issue.input instanceof Date ? 'a date' : (TYPES[issue.received] ?? issue.received);
  const problem = `must be ${wanted.map((type) => TYPES[type] ?? type).join(' or ')}, not ${found}`;
  if (typeof issue.input !== 'string') return bad(problem);
  const quoted = JSON.stringify(issue.input);
  if (issue.expected === 'Array') return bad(problem, `Write [${quoted}].`);
  return bad(problem, path[0] === 'gates' && path.length === 2 ? `Write { run = ${quoted} }.` : undefined);
}

function notATable(path: SettingPath): BadSetting {
  const name = path.join('.');
  return new BadSetting(path, `"${name}" must be a table, not a list`, `Start it with [${name}], in single brackets.`);
}

interface SchemaNode {
  wrapped?: SchemaNode;
  entries?: Record<string, SchemaNode>;
  value?: SchemaNode;
}

function settingsAt(path: SettingPath): string[] {
  let node = configSchema as unknown as SchemaNode | undefined;
  for (const key of path) {
    node = node?.entries?.[key] ?? node?.value;
    node = node?.wrapped ?? node;
  }
  return Object.keys(node?.entries ?? {});
}

function checkNames(config: Config): void {
  const tiers = Object.keys(config.tiers);
  const numbered = tiers.find((tier) => /^\d+$/.test(tier));
  if (numbered !== undefined) {
    throw new BadSetting(
      ['tiers', numbered],
      'a tier that is called by a number would lose its place in the order',
      `Call it "tier${numbered}".`,
    );
  }
  for (const [name, { tier }] of Object.entries(config.gates)) {
    if (name === '@closing') throw new BadSetting(['gates', name], `"${name}" is the name of a plan's last checks`);
    if (tier === undefined || tiers.includes(tier)) continue;
    const hint = suggest(tier, tiers) ?? `Declare it under [tiers], as in ${tier} = {}.`;
    throw new BadSetting(
      ['gates', name, 'tier'],
      `gate "${name}" is in the tier "${tier}", which is not declared`,
      hint,
    );
  }
  const role = Object.keys(config.roles).find((name) => /^(human|tester)$/i.test(name));
  if (role)
    throw new BadSetting(['roles', role], `a role cannot be called "${role}"`, 'Messages use that address already.');
}
