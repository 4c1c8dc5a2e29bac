import { lstatSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeGitFiles } from './clone.ts';
import { fields, gitResult, type GitOptions } from './git.ts';
import { NO_SETTINGS, type Worktree } from './worktree.ts';

const isFolder = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
const holdsObjects = (gitDir: string) =>
  isFolder(join(gitDir, 'objects')) && readdirSync(join(gitDir, 'objects')).some((name) => name !== 'info');

/** The git directory that an agent has worked with, once its turn is over. Paths are bytes, carried as latin1. */
export class AgentClone {
  readonly #worktree: Worktree;
  readonly #gitDir: string;

  private constructor(worktree: Worktree, gitDir: string) {
    this.#worktree = worktree;
    this.#gitDir = gitDir;
  }

  /** Moves it to `spent` and gives it our settings, so that it is safe to read. Nothing if there is nothing to read. */
  static retire(worktree: Worktree, spent: string): AgentClone | undefined {
    const inner = join(worktree.path, '.git');
    if (isFolder(inner)) {
      if (worktree.hasIndexAsGiven() && !holdsObjects(inner)) return undefined;
      rmSync(spent, { recursive: true, force: true });
      renameSync(inner, spent);
    }
    if (!isFolder(spent)) return undefined;
    // We write below these, and must not follow a link out of the folder.
    for (const name of ['commondir', 'info', 'refs', 'objects', 'objects/info']) {
      if (!isFolder(join(spent, name))) rmSync(join(spent, name), { force: true });
    }
    writeGitFiles(spent, worktree.template.files);
    return new AgentClone(worktree, spent);
  }

  forceAdded(): Promise<string[]> {
    return this.#files('--cached', '--ignored', '--exclude-standard');
  }

  /** The files that a sparse checkout has taken off the disk. */
  async leftOut(): Promise<string[]> {
    return (await this.#files('-t')).filter((row) => row.startsWith('S ')).map((row) => row.slice(2));
  }

  /**
   * Stashes and side branches are not part of the change, but they may be the only copy of something.
   * Keeps them under refs that begin with `ref`, and gives a note on each.
   */
  async keepSideWork(start: string, ref: string): Promise<string[]> {
    if (!holdsObjects(this.#gitDir)) return [];
    const { objects, template } = this.#worktree;
    const listed = (...args: string[]) => this.#lines('for-each-ref', '--format=%(objectname)', ...args);
    const stashes = (await listed('refs/stash')).length > 0 ? await this.#lines('rev-list', '-g', 'refs/stash') : [];
    const sideBranches = [...new Set(await listed('--no-merged=HEAD', 'refs/heads', 'refs/tags'))].filter(
      (id) => id !== start && !template.packedRefs.includes(id),
    );
    const tips = [
      ...stashes.map((id, index) => ({ id, what: 'a stash', ref: `${ref}-stash-${index + 1}` })),
      ...sideBranches.map((id, index) => ({ id, what: 'another branch', ref: `${ref}-branch-${index + 1}` })),
    ];
    if (tips.length === 0) return [];

    const input = `${tips.map((tip) => tip.id).join('\n')}\n^${start}\n`;
    const pack = await this.#git(['pack-objects', '--quiet', '--revs', '--local', '--stdout'], { input });
    await objects.git(['unpack-objects', '-q'], { input: pack });
    for (const tip of tips) await objects.setRef(tip.ref, tip.id);
    return tips.map((tip) => `The agent left work in ${tip.what}. It is not in the change, and is kept as ${tip.ref}.`);
  }

  async #files(...flags: string[]): Promise<string[]> {
    return fields((await this.#git(['ls-files', '-z', ...flags])).toString('latin1'));
  }

  async #lines(...args: string[]): Promise<string[]> {
    return (await this.#git(args)).toString().match(/.+/g) ?? [];
  }

  async #git(args: string[], options: Partial<GitOptions> = {}): Promise<Buffer> {
    const { path } = this.#worktree;
    const env = { ...NO_SETTINGS, GIT_DIR: this.#gitDir, GIT_WORK_TREE: path };
    return (await gitResult(args, { cwd: path, env, ...options })).stdout;
  }
}
