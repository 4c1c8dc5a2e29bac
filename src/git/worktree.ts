import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { emptyGitFolder, writeClone, writeGitFiles, type CloneTemplate } from './clone.ts';
import { fields, git, type GitOptions } from './git.ts';
import type { Objects } from './objects.ts';

/** Nothing of the user's or the machine's may change what is checked out or snapshotted. */
export const NO_SETTINGS = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_COUNT: '0' };

/**
 * A folder of files, managed through a git directory of our own that sits outside it. The `.git` inside it is for
 * whoever works there, and is written anew for each commit, so no hook or setting of theirs is ever run by us.
 */
export class Worktree {
  readonly path: string;
  readonly objects: Objects;
  readonly template: CloneTemplate;
  readonly #control: string;
  #commit: string | undefined;

  constructor(path: string, control: string, objects: Objects, template: CloneTemplate) {
    this.path = path;
    this.#control = control;
    this.objects = objects;
    this.template = template;
  }

  git(args: string[], options: Partial<GitOptions> = {}): Promise<string> {
    const env = {
      ...NO_SETTINGS,
      GIT_DIR: this.#control,
      GIT_WORK_TREE: this.path,
      GIT_OBJECT_DIRECTORY: join(this.objects.repo.gitDir, 'objects'),
    };
    return git(args, { cwd: this.path, env, ...options });
  }

  /** What the index holds, if this process put it there. */
  get commit(): string | undefined {
    return this.#commit;
  }

  /** For whoever is about to change the index. */
  forgetCommit(): void {
    this.#commit = undefined;
  }

  /** Makes every tracked file what it is in `commit`. */
  async reset(commit: string): Promise<void> {
    mkdirSync(this.path, { recursive: true });
    const inner = join(this.path, '.git');
    emptyGitFolder(inner);
    const [head, index] = [join(this.#control, 'HEAD'), join(this.#control, 'index')];
    if (!existsSync(head)) writeGitFiles(this.#control, { ...this.template.files, HEAD: `${commit}\n` });
    // Looking costs less than resetting does.
    const isThere = this.#commit === commit && (await this.git(['diff-files', '--name-only'])) === '';
    this.#commit = undefined;
    // Attributes decide how a file is written, and git writes only those that it does not have yet.
    if (await this.objects.differIn('.gitattributes', readFileSync(head, 'utf8').trim(), commit)) {
      await this.git(['read-tree', '--reset', '-u', commit]);
      rmSync(index);
    }
    if (!isThere) await this.git(['-c', 'core.logAllRefUpdates=false', 'checkout', '--quiet', '--force', commit, '--']);
    this.#commit = commit;
    writeClone(inner, this.template, commit, index);
  }

  /** Whether nobody has written the index of the `.git` inside since it was put there. */
  hasIndexAsGiven(): boolean {
    const [theirs, ours] = [join(this.path, '.git'), this.#control].map((gitDir) =>
      lstatSync(join(gitDir, 'index'), { throwIfNoEntry: false }),
    );
    return theirs?.size === ours?.size && theirs?.mtime.getTime() === ours?.mtime.getTime();
  }

  /** Removes everything that is not tracked, except what matches these .gitignore patterns. */
  async clean(spare: string[]): Promise<void> {
    const [, overlooked] = await Promise.all([
      this.git(['clean', '-ffdxq', ...spare.map((pattern) => `--exclude=${pattern}`)]),
      this.overlooked(this.#commit!),
    ]);
    for (const path of overlooked) {
      if (!spare.includes(exactly(text(path)))) rmSync(this.onDisk(path), { recursive: true });
    }
  }

  /** Everything that is not tracked, ignored or not. A folder stands for what is in it. */
  async untracked(): Promise<string[]> {
    const listed = fields(await this.git(['ls-files', '-z', '--others', '--directory']));
    return [...listed.map((path) => path.replace(/\/$/, '')), ...(await this.overlooked(this.#commit!)).map(text)];
  }

  /** Git neither lists nor cleans a `.git` in a folder that it tracks. These are the paths, as latin1. */
  async overlooked(tree: string): Promise<string[]> {
    const real = (path: string) => `${realpathSync.native(this.onDisk(path), 'latin1')}/`;
    // Where a link has taken a folder's place, what lies behind it is not ours to move or remove.
    const holdsOne = (folder: string) => existsSync(this.onDisk(`${folder}.git`)) && real(folder) === real('') + folder;
    return (await this.objects.folders(tree)).filter(holdsOne).map((folder) => `${folder}.git`);
  }

  /** For a path that is carried as latin1. */
  onDisk(path: string): Buffer {
    return Buffer.concat([Buffer.from(`${this.path}/`), Buffer.from(path, 'latin1')]);
  }
}

/** A path that was carried as latin1, for people and for patterns. */
export function text(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

/** A .gitignore pattern that matches this one path. */
export function exactly(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, '\\$&')}`;
}
