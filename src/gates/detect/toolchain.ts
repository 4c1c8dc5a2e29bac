import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, Refusal } from '../../text/refusal.ts';

/** What one language's files say about how to prepare and check the project. */
export interface Toolchain {
  name: string;
  setup?: string | undefined;
  keep?: string[];
  /** A comment for the file, on what only its owner can decide. */
  advice?: string;
  gates: FoundGate[];
}

export interface FoundGate {
  name: string;
  run: string;
  tier: 'fast' | 'full';
  after?: string | undefined;
  /** Why it is only shown, as a comment, and not run. */
  hazard?: string | undefined;
}

export type Folder = ReturnType<typeof folderAt>;

export function folderAt(root: string) {
  const has = (...names: string[]) => names.some((name) => existsSync(join(root, name)));
  return {
    has,
    list: (name: string) => (has(`${name}/`) ? readdirSync(join(root, name)).sort() : []),
    read(name: string): string | undefined {
      try {
        // A dead link is not the same as no file.
        const isThere = has(dirname(name) + '/') && lstatSync(join(root, name), { throwIfNoEntry: false });
        return isThere ? new TextDecoder().decode(readFileSync(join(root, name))) : undefined;
      } catch (error) {
        throw new Refusal(`cannot read ${name}: ${messageOf(error)}`);
      }
    },
  };
}

/** Parses a manifest, and names it if it is broken. */
export function readManifest<T>(folder: Folder, name: string, parse: (text: string) => unknown): T | undefined {
  const text = folder.read(name);
  try {
    return text === undefined ? undefined : (parse(text) as T);
  } catch (error) {
    throw new Refusal(`cannot find the gates, because ${name} is broken: ${messageOf(error)}`);
  }
}
