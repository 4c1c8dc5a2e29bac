import { readdirSync } from 'node:fs';
import { literally } from '../../config/globs.ts';
import { MANIFESTS } from '../../config/setup-inputs.ts';
import { GitError } from '../../git/git.ts';
import type { Repo } from '../../git/repo.ts';
import { amendTree, workingTree } from '../working-tree.ts';
import { onDisk, statusOf, toText } from './disk.ts';
import type { KnownFiles } from './known-files.ts';
import { Listing } from './listing.ts';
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

/** Lockfiles count even where git ignores them. */
export function manifestsOf(project: Project, root: string): string[] {
  return [...new Set([...readdirSync(root).filter(isManifest), ...project.manifests])].map(literally);
}

/** Gives `last` itself if nothing has changed. A new one gets its `tree` when `ready` resolves. */
export function updateProject(last: Project | undefined, listing: Listing, known: KnownFiles, site: Site): Update {
  const edited = listing.among(last?.edited ?? []);
  const returned = last?.absent.filter((path) => statusOf(onDisk(known.root, path))) ?? [];
  const sameNames = last?.listing === listing.digest;
  const sameFiles = sameNames && returned.length === 0 && edited.every((path) => known.entry(path));
  if (sameFiles && edited.length + last.nested.length === 0) {
    return { project: last.edited.length > 0 ? { ...last, edited } : last };
  }

  const before = sameNames ? listing : last && Listing.saved(site.home, last.listing);
  const doubtful = last && before && [...edited, ...returned, ...last.nested, ...listing.differences(before)];
  // Git goes to work before the files are sorted out.
  const whole = () => (fits(listing.paths('?'), known) ? workingTree(site.repo, site.ours) : null);
  const amended = last?.tree && doubtful && amend(last.tree, [...new Set(doubtful)], listing, known, site);
  // The last tree may have been pruned since, or a name may not be UTF-8.
  const tree = amended ? amended.catch(whole) : Promise.resolve(whole());

  const files = sameFiles ? last : sortOut(listing.paths(), known);
  if (!sameNames) listing.save(site.home);
  const version = `${Date.now()} ${Math.random()}`;
  const project: Project = { ...files, listing: listing.digest, version, tree: null, edited: [] };
  const ready = tree.then(
    (id) => void (project.tree = id),
    (error: unknown) => (error instanceof GitError ? undefined : Promise.reject(error)),
  );
  return { project, ready };
}

/** Undefined unless the paths are few, and each is plainly there or gone. */
function amend(tree: string, paths: string[], listing: Listing, known: KnownFiles, { repo, ours }: Site) {
  if (paths.length > MOST_AMENDED) return undefined;
  const present = listing
    .among(paths)
    .filter((path) => !ours.includes(toText(path)) && (known.entry(path) || isFolder(known, path)));
  const gone = paths.filter((path) => !present.includes(path));
  const isPlain = !gone.some((path) => isFolder(known, path)) && listing.among(gone, 'S').length === 0;
  return isPlain && fits(present, known) ? amendTree(repo, tree, present.map(toText), gone) : undefined;
}

function fits(paths: string[], known: KnownFiles): boolean {
  const entries = paths.flatMap((path) => known.entry(path) ?? []);
  return entries.reduce((bytes, entry) => bytes + sizeOf(entry), 0) <= MOST_STORED_BYTES;
}

function isFolder({ root }: KnownFiles, path: string): boolean {
  return statusOf(onDisk(root, path))?.isDirectory() === true;
}

/** Also makes every one of the files known, so that a change to it will be seen. */
function sortOut(listed: string[], known: KnownFiles) {
  const paths = [...new Set(listed)];
  const others = paths.filter((path) => known.entry(path) === undefined);
  const vendoredIn = (path: string) =>
    Array.from(path.matchAll(VENDORED), (match) => path.slice(0, match.index + match[0].length));
  return {
    absent: others.filter((path) => !isFolder(known, path)),
    nested: others.filter((path) => isFolder(known, path)),
    manifests: paths.filter(isManifest).map(toText),
    vendored: [...new Set(paths.filter((path) => path.search(VENDORED) >= 0).flatMap(vendoredIn))].sort(),
  };
}
