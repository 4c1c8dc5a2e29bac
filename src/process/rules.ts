import { dirname } from 'node:path';
import type { Sandbox } from './launch.ts';
import { follow, isWithin, lineage, type Resolved } from './paths.ts';

export interface Rule extends Resolved {
  access: 'writable' | 'readable' | 'hidden';
}

/** Each rule is a mount. They slow every start, and bubblewrap refuses a few thousand. */
const MOST_HIDDEN = 128;
/** A hidden link into one of these hides no secret, and following it would take a tool away. */
const SYSTEM = /^\/(usr|bin|sbin|lib\w*|opt|nix|dev|proc|sys)(\/|$)/;

/**
 * A sandbox's paths as they are on disk, from the top down, so that a later rule overrides an earlier one.
 * A path that is named twice is hidden before it is readable, and readable before it is writable.
 */
export function rulesOf(sandbox: Sandbox): Rule[] {
  const rules = new Map<string, Rule>();
  function add(access: Rule['access'], found: Resolved): void {
    rules.set(found.real, { ...found, access, links: [...found.links, ...(rules.get(found.real)?.links ?? [])] });
  }
  for (const access of ['writable', 'readable'] as const) {
    for (const found of sandbox[access].map(follow)) if (found) add(access, found);
  }
  for (const path of widen(sandbox.hidden, new Set([...rules.keys(), ...sandbox.writable, ...sandbox.readable]))) {
    const found = follow(path);
    if (found && !leadsAstray(path, found)) add('hidden', found);
  }
  return [...rules.values()].toSorted((a, b) => a.real.length - b.real.length);
}

function leadsAstray(path: string, { real }: Resolved): boolean {
  return real !== path && ((SYSTEM.test(real) && !SYSTEM.test(path)) || isWithin(path, real));
}

/**
 * Shortens a long list by hiding whole folders, the deepest first.
 * It never goes above a shown path, whose own rule would then uncover what lies below it.
 */
function widen(hidden: string[], shown: Set<string>): string[] {
  let paths = [...new Set(hidden.map((path) => path.replace(/(?<=.)\/+$/, '')))];
  while (paths.length > MOST_HIDDEN) {
    const below = new Map<string, number>();
    const reach = paths.map((path) => {
      const line = lineage(path);
      return line.slice(0, line.findIndex((folder) => shown.has(folder)) + 1 || Math.max(1, line.length - 2));
    });
    for (const line of reach) for (const folder of line.slice(1)) below.set(folder, (below.get(folder) ?? 0) + 1);
    const crowded = [...below].filter(([, amount]) => amount > 1);
    if (crowded.length === 0) break;
    // The deepest folders go first, and among them the fullest, until the list is short enough.
    const depth = (folder: string) => folder.split('/').length;
    const deepest = crowded.reduce((most, [folder]) => Math.max(most, depth(folder)), 0);
    const chosen = new Set<string>();
    let left = paths.length;
    for (const [folder, amount] of crowded
      .filter(([each]) => depth(each) === deepest)
      .toSorted((a, b) => b[1] - a[1])) {
      if (left <= MOST_HIDDEN) break;
      chosen.add(folder);
      left -= amount - 1;
    }
    paths = [...new Set(reach.map((line) => line.find((folder) => chosen.has(folder)) ?? line[0]!))];
  }
  return paths;
}

/** The rule that decides what is seen around `path`, leaving aside a rule for the path itself. */
export function ruleAbove<T>(path: string, rules: Map<string, T>): T | undefined {
  return rules.get(lineage(dirname(path)).find((folder) => rules.has(folder)) ?? '');
}
