import { sorted, type Edges } from './order.ts';

/** Steps cite these, and do not write them. */
const REFERENCE = /(^|\/)(spec|plan|design|requirements|research|data-model|proposal|tasks|quickstart)\.md$|\/$/;
/** Past this, an edge is added unproven. One that was not needed does no harm. */
const SEARCH_LIMIT = 200;

/** Puts steps that name the same file in sequence, whatever the plan says about running them side by side. */
export function separateSharedFiles(edges: Edges, named: string[][]): void {
  // In a chain, everything is in sequence already.
  if (edges.every((others, index) => index === 0 || others.includes(index - 1))) return;
  const fullNames = fullNamesIn(named.flat());
  const lastUser = new Map<string, number>();
  const rank: number[] = [];
  /** For each step, the rank up to which every step is known to come before it. */
  const settled: number[] = [];
  const loose = new Set<number>();

  sorted([...edges.keys()], edges).sequence.forEach((index, position) => {
    rank[index] = position;
    for (const other of edges[index]!) loose.delete(other);
    const floor =
      loose.size === 0 ? position : edges[index]!.reduce((most, other) => Math.max(most, settled[other]!), -1);
    const files = named[index]!.filter((path) => !REFERENCE.test(path)).map((path) => fullNames.get(path) ?? path);
    const users = files.map((file) => lastUser.get(file) ?? -1).filter((other) => other >= 0 && rank[other]! > floor);
    if (users.length > 0) {
      const rivals = new Set(users);
      const ancestors = new Set(edges[index]);
      for (const rival of rivals) for (const other of edges[rival]!.slice(0, SEARCH_LIMIT)) ancestors.add(other);
      for (const ancestor of ancestors) {
        if (ancestors.size > SEARCH_LIMIT) break;
        if (rank[ancestor]! > floor) for (const other of edges[ancestor]!) ancestors.add(other);
      }
      edges[index] = [...edges[index]!, ...[...rivals].filter((rival) => !ancestors.has(rival))];
      for (const rival of rivals) loose.delete(rival);
    }
    for (const file of files) lastUser.set(file, index);
    settled[index] = floor;
    loose.add(index);
  });
}

/** `user.py` means `src/user.py` when the plan names no other. */
function fullNamesIn(paths: string[]): Map<string, string | undefined> {
  const names = new Map<string, string | undefined>();
  for (const path of new Set(paths)) {
    const name = path.slice(path.lastIndexOf('/') + 1);
    if (name !== path) names.set(name, names.has(name) ? undefined : path);
  }
  return names;
}
