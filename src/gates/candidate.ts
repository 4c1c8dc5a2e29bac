import { DERIVED_FOLDERS } from '../conventions/derived.ts';
import { workableHead } from '../git/fitness.ts';
import type { Commit, Objects } from '../git/objects.ts';
import { reportFiles } from './report-files.ts';
import { workingTree } from './working-tree.ts';

/** What is put to the checks, and the commit that it grew from. */
export interface Candidate {
  commit: Commit;
  head: Commit;
}

/** The working tree as it is now. A report that is kept inside it is no part of it. */
export async function workingCandidate(objects: Objects, reportDir?: string): Promise<Candidate> {
  const { repo } = objects;
  const [head, tree] = await Promise.all([workableHead(objects), workingTree(repo, reportFiles(repo.root, reportDir))]);
  return candidateOf(objects, head, await withoutLeavings(objects, head, tree));
}

/** Running the tests leaves such folders behind, and not every project ignores them. One that HEAD has is the project's. */
async function withoutLeavings(objects: Objects, head: Commit, tree: string): Promise<string> {
  const folderOf = (path: string) => {
    const parts = path.split('/');
    return parts.slice(0, parts.findIndex((part) => DERIVED_FOLDERS.includes(part)) + 1).join('/');
  };
  const paths = (await objects.changes(head.tree, tree)).map(({ path }) => path).filter(folderOf);
  const committed = await objects.entries(head.tree, [...new Set(paths.map(folderOf))]);
  const leavings = paths.filter((path) => !committed.has(folderOf(path)));
  return objects.edit(tree, new Map(leavings.map((path) => [path, undefined])));
}

/** No ref points at the commit, so the user's history does not show it. */
export async function candidateOf(objects: Objects, head: Commit, tree: string): Promise<Candidate> {
  return { head, commit: tree === head.tree ? head : await objects.commit(tree, head.id, 'Uncommitted work') };
}
