import { execFileSync } from 'node:child_process';
import { copyFileSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';

/** Copies a file into a workspace. The tree there is an agent's, so no link in it is followed. */
export function placeFile(source: string, workspace: string, path: string): void {
  let folder = workspace;
  for (const part of path.split('/').slice(0, -1)) {
    folder = join(folder, part);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(folder, { force: true });
    mkdirSync(folder);
  }
  rmSync(join(workspace, path), { recursive: true, force: true });
  copyFileSync(source, join(workspace, path));
}

export function overlayFolder(source: string, workspace: string): void {
  for (const entry of readdirSync(source, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    const path = relative(source, file);
    if (!path.startsWith('.git/') && statSync(file).isFile()) placeFile(file, workspace, path);
  }
}

/** Leaves it there and empty, which is mostly how it is found. */
export function emptyFolder(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory() && (stats.mode & 0o777) === 0o700) {
    for (const name of readdirSync(path)) removeFolder(join(path, name));
    return;
  }
  removeFolder(path);
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Go's module cache, for one, makes its folders read-only. */
export function removeFolder(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    execFileSync('chmod', ['-R', 'u+rwX', path], { stdio: 'ignore' });
    rmSync(path, { recursive: true, force: true });
  }
}
