import { readdirSync } from 'node:fs';
import { MANIFESTS } from '../../config/setup-inputs.ts';
import { fields, GitError } from '../../git/git.ts';
import { amendTree, workingTree } from '../working-tree.ts';
import { onDisk, statusOf, toText } from './disk.ts';
import type { Glance } from './glance.ts';
import { digestOf } from './hash.ts';
import type { KnownFiles } from './known-files.ts';
import { sizeOf } from './stat-index.ts';
import { PASSED_OVER } from './survey.ts';

/** What is known of the files that git tracks or does not ignore. */
export interface Project {
  /** A digest of their names. */
  listing: string;
  /** Made anew whenever any of them changes in any way. */
  version: string;
  /** Null where git cannot make one, or would have to store too much for it. */
  tree: string | null;
  /** Known files that have changed since `version` and `tree` were made. */
  edited: string[];
  absent: string[];
  /** Submodules and other repositories, which nothing here sees into. */
  nested: string[];
  manifests: string[];
  vendored: string[];
}

const MOST_EDITS = 100;
const MOST_STORED_BYTES = 64 * 1024 * 1024;

const names = (list: string[]) => list.map((name) => name.replaceAll('.', '\\.').replace('*', '[^/]*')).join('|');
const MANIFEST = `(?:^|/)(?:${names(MANIFESTS)})$`;
const VENDORED = `(?<=^|/)(?:${names(PASSED_OVER)})(?=/)`;

export function isListed(listing: Buffer, path: string): boolean {
  return ['H', '?', 'S', 'M'].some((tag) => listing.includes(`${tag} ${path}\0`, 0, 'latin1'));
}

/** Lockfiles count even where git ignores them. */
export function manifestsOf(project: Project, root: string): string[] {
  const manifest = new RegExp(MANIFEST);
  return [...new Set([...readdirSync(root).filter((name) => manifest.test(name)), ...project.manifests])];
}

/** Gives `last` itself if nothing has changed. A new one gets its `tree` when `ready` resolves. */
export function updateProject(last: Project | undefined, listing: Buffer, known: KnownFiles, { repo, ours }: Glance) {
  const digest = digestOf(listing);
  const version = digestOf(`${Date.now()} ${Math.random()}`);
  const tooLarge = (paths: string[]) =>
    paths.reduce((bytes, path) => bytes + sizeOf(known.entry(path) ?? '') || bytes, 0) > MOST_STORED_BYTES;
  const withTree = (project: Project, making: Promise<string> | undefined) => ({
    project,
    ready: making?.then(
      (tree) => void (project.tree = tree),
      (error: unknown) => (error instanceof GitError ? undefined : Promise.reject(error)),
    ),
  });

  if (last?.listing === digest && last.edited.length <= MOST_EDITS) {
    const edited = [...last.edited.filter((path) => isListed(listing, path)), ...last.nested];
    const sameFiles =
      last.absent.every((path) => !statusOf(onDisk(repo.root, path))) &&
      last.edited.every((path) => known.entry(path) !== undefined || !edited.includes(path));
    if (sameFiles && edited.length === 0)
      return withTree(last.edited.length > 0 ? { ...last, edited } : last, undefined);
    if (sameFiles && last.tree !== null && !tooLarge(edited)) {
      // The last tree may have been pruned since.
      const making = amendTree(repo, last.tree, edited).catch(() => workingTree(repo, ours));
      return withTree({ ...last, version, tree: null, edited: [] }, making);
    }
  }

  const rows = fields(listing.toString('latin1'));
  const paths = [...new Set(rows.map((row) => row.slice(2).replace(/\/$/, '')))];
  const others = paths.filter((path) => known.entry(path) === undefined);
  const isFolder = (path: string) => statusOf(onDisk(repo.root, path))?.isDirectory() === true;
  const [manifest, vendored] = [new RegExp(MANIFEST), new RegExp(VENDORED, 'g')];
  const vendoredIn = (path: string) =>
    Array.from(path.matchAll(vendored), (match) => path.slice(0, match.index + match[0].length));
  const project = {
    listing: digest,
    version,
    tree: null,
    edited: [],
    absent: others.filter((path) => !isFolder(path)),
    nested: others.filter(isFolder),
    manifests: paths.filter((path) => manifest.test(path)).map(toText),
    vendored: [...new Set(paths.flatMap(vendoredIn))].sort(),
  };
  const untracked = rows.flatMap((row) => (row.startsWith('?') ? row.slice(2) : []));
  return withTree(project, tooLarge(untracked) ? undefined : workingTree(repo, ours));
}
