import { readdirSync } from 'node:fs';
import { literally } from '../../config/globs.ts';
import { MANIFESTS } from '../../config/setup-inputs.ts';
import { fields, GitError } from '../../git/git.ts';
import type { Repo } from '../../git/repo.ts';
import { amendTree, workingTree } from '../working-tree.ts';
import { onDisk, statusOf, toBytes, toText } from './disk.ts';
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

/** Where a look is taken. */
export interface Site {
  repo: Repo;
  home: string;
  /** Paths in the working tree that are proofrun's own. */
  ours: string[];
}

interface Update {
  project: Project;
  ready?: Promise<void>;
}

const MOST_STORED_BYTES = 64 * 1024 * 1024;
/** Their names go on one command line. */
const MOST_AMENDED = 200;

const names = (list: string[]) => list.map((name) => name.replaceAll('.', '\\.').replace('*', '[^/]*')).join('|');
const MANIFEST_NAMES = new Set(MANIFESTS);
const MANIFEST_GLOBS = new RegExp(`(?:^|/)(?:${names(MANIFESTS.filter((name) => name.includes('*')))})$`);
const isManifest = (path: string) =>
  MANIFEST_NAMES.has(path.slice(path.lastIndexOf('/') + 1)) || MANIFEST_GLOBS.test(path);
const VENDORED = new RegExp(`(?<=^|/)(?:${names(PASSED_OVER)})(?=/)`, 'g');

/** Those of `paths` that git lists. */
export function listedAmong(listing: Buffer, paths: string[]): string[] {
  if (paths.length === 0) return [];
  // The listing is sorted only in parts, and a few searches cost less than taking it apart.
  if (paths.length < 10) {
    const text = `\0${listing.toString('latin1')}`;
    return paths.filter((path) => ['H', '?', 'S', 'M'].some((tag) => text.includes(`\0${tag} ${path}\0`)));
  }
  const listed = new Set(rowsOf(listing).map(({ path }) => path));
  return paths.filter((path) => listed.has(path));
}

/** The listing without those of `paths` that are untracked. */
export function without(listing: Buffer, paths: string[]): Buffer {
  if (paths.length === 0) return listing;
  const rest = paths.reduce(
    (text, path) => text.replace(`\0? ${toBytes(path)}\0`, '\0'),
    `\0${listing.toString('latin1')}`,
  );
  return Buffer.from(rest.slice(1), 'latin1');
}

/** Lockfiles count even where git ignores them. */
export function manifestsOf(project: Project, root: string): string[] {
  return [...new Set([...readdirSync(root).filter(isManifest), ...project.manifests])].map(literally);
}

/** Gives `last` itself if nothing has changed. A new one gets its `tree` when `ready` resolves. */
export function updateProject(
  last: Project | undefined,
  listing: Buffer,
  known: KnownFiles,
  { repo, ours }: Site,
): Update {
  const digest = digestOf(listing);
  const version = `${Date.now()} ${Math.random()}`;
  const fits = (paths: string[]) =>
    paths.map((path) => known.entry(path)).reduce((bytes, entry) => bytes + (entry ? sizeOf(entry) : 0), 0) <=
    MOST_STORED_BYTES;

  if (last?.listing === digest) {
    const edited = listedAmong(listing, last.edited);
    const sameFiles =
      edited.every((path) => known.entry(path)) && last.absent.every((path) => !statusOf(onDisk(repo.root, path)));
    const doubtful = [...edited, ...last.nested];
    if (sameFiles && doubtful.length === 0) return { project: last.edited.length > 0 ? { ...last, edited } : last };
    if (sameFiles && last.tree !== null && doubtful.length <= MOST_AMENDED && fits(edited)) {
      // The last tree may have been pruned since, or a name may not be UTF-8.
      const tree = amendTree(repo, last.tree, doubtful.map(toText)).catch(() => workingTree(repo, ours));
      return withTree({ ...last, version, tree: null, edited: [] }, tree);
    }
  }

  const rows = rowsOf(listing);
  const project = { listing: digest, version, tree: null, edited: [], ...sortOut(rows, known) };
  const untracked = rows.filter(({ tag }) => tag === '?').map(({ path }) => path);
  return fits(untracked) ? withTree(project, workingTree(repo, ours)) : { project };
}

function rowsOf(listing: Buffer): { tag: string; path: string }[] {
  return fields(listing.toString('latin1')).map((row) => ({
    tag: row[0]!,
    path: row.slice(2, row.endsWith('/') ? -1 : undefined),
  }));
}

/** Also makes every one of the files known, so that a change to it will be seen. */
function sortOut(rows: { path: string }[], known: KnownFiles) {
  const paths = [...new Set(rows.map(({ path }) => path))];
  const others = paths.filter((path) => known.entry(path) === undefined);
  const isFolder = (path: string) => statusOf(onDisk(known.root, path))?.isDirectory() === true;
  const vendoredIn = (path: string) =>
    Array.from(path.matchAll(VENDORED), (match) => path.slice(0, match.index + match[0].length));
  return {
    absent: others.filter((path) => !isFolder(path)),
    nested: others.filter(isFolder),
    manifests: paths.filter(isManifest).map(toText),
    vendored: [...new Set(paths.filter((path) => path.search(VENDORED) >= 0).flatMap(vendoredIn))].sort(),
  };
}

function withTree(project: Project, tree: Promise<string>): Update {
  const ready = tree.then(
    (id) => void (project.tree = id),
    (error: unknown) => (error instanceof GitError ? undefined : Promise.reject(error)),
  );
  return { project, ready };
}
