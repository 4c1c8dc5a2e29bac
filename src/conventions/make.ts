import type { Change, Read } from './change.ts';

/** The recipes that make would run for these arguments, with plain variables filled in. */
export function recipesOf(makefile: string, args: string[]): string[] {
  const text = makefile.replace(/\\\r?\n/g, ' ');
  const variables = new Map([['MAKE', 'make']]);
  for (const [, name = '', value = ''] of text.matchAll(/^(\w+) *[:?]?= *(.*)/gm)) variables.set(name, value);
  const expanded = text.replace(/\$[({](\w+)[)}]/g, (whole, name: string) => variables.get(name) ?? whole);
  const rules = [...expanded.matchAll(/^([^\s#.:=][^:=\n]*):(?!=)([^;\n]*)(.*(?:\r?\n(?:[\t#].*)?)*)/gm)].map(
    ([, targets = '', needs = '', recipe = '']) => ({ targets: targets.trim().split(/\s+/), needs, recipe }),
  );
  const unvisited = new Map<string, typeof rules>();
  for (const rule of rules) {
    for (const target of rule.targets) if (!unvisited.get(target)?.push(rule)) unvisited.set(target, [rule]);
  }
  const visit = (target: string) => {
    const found = unvisited.get(target) ?? [];
    unvisited.delete(target);
    return found;
  };
  const asked = args.flatMap(visit);
  const reached = new Set(asked.length > 0 ? asked : rules.slice(0, 1));
  for (const { needs } of reached) for (const rule of needs.split(/\s+/).flatMap(visit)) reached.add(rule);
  return [...reached].flatMap(({ recipe }) =>
    recipe.split('\n').map((line) => line.replace(/^[\s;@+-]+/, '').replaceAll('$$', '$')),
  );
}

/** Whether all that happened to a make file is that it gained or lost the names of these source files. */
export async function onlyListsSources(path: string, changes: Change[], read: Read): Promise<boolean> {
  if (!/(?:[mM]akefile|\.mk)$/.test(path)) return false;
  const sources = new Set(changes.map((change) => stemOf(change.path)));
  sources.delete(undefined);
  const [before = '', after = ''] = await Promise.all([read('before', path), read('after', path)]);
  const rest = (text: string) =>
    text
      .replace(/\s*\\\r?\n\s*/g, ' ')
      .replace(/ +(\S+)/g, (word, name: string) => (sources.has(stemOf(name)) ? '' : word));
  return rest(before) === rest(after);
}

const stemOf = (path: string) => /(?:^|\/)([^/]+)\.(?:[chos]|cc|cpp|hpp|go|rs|java)$/.exec(path)?.[1];
