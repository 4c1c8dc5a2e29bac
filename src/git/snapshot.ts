import { createHash } from 'node:crypto';
import { cpSync, createReadStream, existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeGitFiles } from './clone.ts';
import { fields, gitResult, type GitOptions } from './git.ts';
import type { Commit } from './objects.ts';
import { NO_SETTINGS, type Worktree } from './worktree.ts';

export interface SnapshotRequest {
  /** The commit that the worktree was reset to. */
  start: string;
  ref: string;
  message: string;
  /** Untracked files that are there for the work's sake and are no part of it. */
  foreign: (path: string) => boolean;
  /** Where the agent's git directory goes while it is read. */
  spent: string;
  /** Where to keep what a commit cannot hold. */
  attic: string;
}

export interface Snapshot {
  commit: Commit;
  /** Ignored paths that the turn left, which are not in the commit. */
  ignored: string[];
  notes: string[];
}

const BYTES = { encoding: 'latin1' } as const;
const text = (bytes: string) => Buffer.from(bytes, 'latin1').toString();

/** Commits whatever is in the worktree and keeps it under a ref, with everything that `git add -A` would lose. */
export async function snapshot(worktree: Worktree, request: SnapshotRequest): Promise<Snapshot> {
  const { start, ref, message, foreign, spent, attic } = request;
  if (!existsSync(worktree.path)) throw new Error('its workspace was deleted during the turn');
  const notes: string[] = [];
  worktree.forgetCommit();
  const hasClone = retireClone(worktree, spent);

  let status = await readStatus(worktree);
  // Git lists a nested repository as a folder, and would store it as an empty link.
  for (let nested; (nested = status.added.filter((path) => path.endsWith('/')).map(text)).length > 0;) {
    for (const folder of nested) {
      const kept = moveTo(join(worktree.path, folder, '.git'), join(attic, `${folder.slice(0, -1)}.git`));
      notes.push(`${folder} was a repository of its own. Its files are in the change, and its history is in ${kept}.`);
    }
    status = await readStatus(worktree);
  }

  const ignored = status.ignored.filter((path) => !foreign(text(path).replace(/\/$/, '')));
  let forced: string[] = [];
  try {
    if (hasClone && status.ignored.length > 0) forced = await forceAdded(worktree, spent);
    if (hasClone) notes.push(...(await keepSideWork(worktree, request)));
  } catch {
    notes.push(`The agent's git directory could not be read, and is kept in ${moveTo(spent, join(attic, 'git'))}.`);
  }

  const added = [...status.added, ...forced].filter((path) => !foreign(text(path)));
  await updateIndex(worktree, ['--force-remove'], status.deleted);
  await updateIndex(worktree, ['--add', '--remove', '--replace'], [...status.changed, ...added]);
  const commit = await worktree.objects.commit(await worktree.git(['write-tree']), start, message);
  await worktree.objects.setRef(ref, commit.id);
  rmSync(spent, { recursive: true, force: true });
  return { commit, ignored: ignored.filter((path) => !forced.includes(path)).map(text), notes };
}

type Status = Record<'added' | 'changed' | 'deleted' | 'ignored', string[]>;

async function readStatus(worktree: Worktree): Promise<Status> {
  const args = ['status', '--porcelain=v2', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching'];
  const status: Status = { added: [], changed: [], deleted: [], ignored: [] };
  for (const line of fields(await worktree.git(args, BYTES))) {
    if (line[0] === '?' || line[0] === '!') {
      status[line[0] === '?' ? 'added' : 'ignored'].push(line.slice(2));
      continue;
    }
    const [, how, , , modeBefore, mode, , blob, ...words] = line.split(' ');
    const path = words.join(' ');
    if (how![1] === 'D') status.deleted.push(path);
    else if (mode !== modeBefore || !(await holdsBlob(worktree, path, blob!))) status.changed.push(path);
  }
  return status;
}

/** Git calls a file modified, though nobody touched it, if it was committed with endings that .gitattributes forbids. */
async function holdsBlob(worktree: Worktree, path: string, blob: string): Promise<boolean> {
  const file = Buffer.concat([Buffer.from(`${worktree.path}/`), Buffer.from(path, 'latin1')]);
  const stats = lstatSync(file);
  if (!stats.isFile()) return false;
  const hash = createHash(blob.length === 40 ? 'sha1' : 'sha256').update(`blob ${stats.size}\0`);
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex') === blob;
}

async function updateIndex(worktree: Worktree, flags: string[], paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  await worktree.git(['update-index', ...flags, '-z', '--stdin'], { ...BYTES, input: `${paths.join('\0')}\0` });
}

/** Takes the agent's git directory out of the worktree and gives it our settings, so that it is safe to read. */
function retireClone(worktree: Worktree, spent: string): boolean {
  const inner = join(worktree.path, '.git');
  const isFolder = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  if (isFolder(inner)) {
    rmSync(spent, { recursive: true, force: true });
    renameSync(inner, spent);
  }
  if (!isFolder(spent)) return false;
  // We write below these, and must not follow a link out of the folder.
  for (const name of ['commondir', 'info', 'refs', 'objects', 'objects/info']) {
    if (!isFolder(join(spent, name))) rmSync(join(spent, name), { force: true });
  }
  writeGitFiles(spent, worktree.template.files);
  return true;
}

async function inSpent(worktree: Worktree, spent: string, args: string[], options: Partial<GitOptions> = {}) {
  const env = { ...NO_SETTINGS, GIT_DIR: spent, GIT_WORK_TREE: worktree.path };
  return (await gitResult(args, { cwd: worktree.path, env, ...options })).stdout;
}

async function forceAdded(worktree: Worktree, spent: string): Promise<string[]> {
  const listed = await inSpent(worktree, spent, ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']);
  return fields(listed.toString('latin1'));
}

/** Stashes and side branches are not part of the change, but they may be the only copy of something. */
async function keepSideWork(worktree: Worktree, { start, ref, spent }: SnapshotRequest): Promise<string[]> {
  const own = join(spent, 'objects');
  if (readdirSync(own).every((name) => name === 'info')) return [];
  const lines = async (...args: string[]) =>
    (await inSpent(worktree, spent, args)).toString().split('\n').filter(Boolean);

  const branches = await lines('for-each-ref', '--format=%(objectname) %(refname)%(HEAD)', 'refs/heads', 'refs/stash');
  const stashes = branches.some((line) => line.includes(' refs/stash'))
    ? await lines('rev-list', '-g', 'refs/stash')
    : [];
  const sideBranches = branches
    .filter((line) => line.includes(' refs/heads/') && !line.endsWith('*'))
    .map((line) => line.slice(0, line.indexOf(' ')))
    .filter((id) => id !== start && !worktree.template.packedRefs.includes(id));
  const tips = [
    ...stashes.map((id, index) => ({ id, what: 'a stash', ref: `${ref}-stash-${index + 1}` })),
    ...sideBranches.map((id, index) => ({ id, what: 'another branch', ref: `${ref}-branch-${index + 1}` })),
  ];
  if (tips.length === 0) return [];

  const input = `${tips.map((tip) => tip.id).join('\n')}\n^${start}\n`;
  const pack = await inSpent(worktree, spent, ['pack-objects', '--quiet', '--revs', '--local', '--stdout'], { input });
  await worktree.objects.git(['unpack-objects', '-q'], { input: pack });
  for (const tip of tips) await worktree.objects.setRef(tip.ref, tip.id);
  return tips.map((tip) => `The agent left work in ${tip.what}. It is not in the change, and is kept as ${tip.ref}.`);
}

function moveTo(from: string, wanted: string): string {
  let to = wanted;
  for (let copy = 2; existsSync(to); copy++) to = `${wanted}.${copy}`;
  mkdirSync(dirname(to), { recursive: true });
  cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  rmSync(from, { recursive: true });
  return to;
}
