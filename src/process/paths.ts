import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** The path itself, then each folder above it. */
export function lineage(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [path] : [path, ...lineage(parent)];
}

/** Where to look for the standard tools that proofrun itself needs. */
export function systemPath(): string {
  return `/usr/bin:/bin:${process.env.PATH ?? ''}`;
}

/** Looks in the absolute entries of a search path. */
export function findProgram(name: string, searchPath = ''): string | undefined {
  return searchPath
    .split(':')
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

export interface Resolved {
  real: string;
  isFolder: boolean;
  /** The symbolic links on the way, each as its own real path and its content. */
  links: [string, string][];
}

const MOST_LINKS = 40;

/** Follows a path as the kernel does. Gives nothing if it leads nowhere, or through a folder that is closed to us. */
export function follow(path: string): Resolved | undefined {
  const found: Resolved = { real: '/', isFolder: true, links: [] };
  const ahead = path.split('/');
  try {
    while (ahead.length > 0 && found.links.length < MOST_LINKS) {
      const next = join(found.real, ahead.shift()!);
      const stats = lstatSync(next, { throwIfNoEntry: false });
      if (!stats) return undefined;
      if (stats.isSymbolicLink()) {
        const target = readlinkSync(next);
        found.links.push([next, target]);
        ahead.unshift(...target.split('/'));
        if (target.startsWith('/')) found.real = '/';
      } else Object.assign(found, { real: next, isFolder: stats.isDirectory() });
    }
  } catch {
    return undefined;
  }
  return ahead.length === 0 ? found : undefined;
}

/** The path without its links, or as it is written if it does not exist. */
export function realName(path: string): string {
  return follow(resolve(path))?.real ?? resolve(path);
}
