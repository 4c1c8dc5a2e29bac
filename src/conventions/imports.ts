import { posix } from 'node:path';
import { moduleOf, type Moves } from './moves.ts';

const PATH = /[\p{L}\w@~#./-]+/gu;
const BEFORE_SPECIFIER = /(?:from|import|require\w*|[mM]ock|Actual)\W{1,3}$/;
const PYTHON = /^[ \t]*from [\w.]+ import (?:\([^()]*\)|[\w ,*]+)|^[ \t]*import [\w. ,]+|["']?\b\w+(?:\.\w+)+/gm;
const GO_IMPORT = /^(?:import|[ \t]) *(?:[\w.]+ )?"[\w./-]+"/gm;

/** Rewrites old files so that they name the product's modules where those are now. Nothing else in them changes. */
export class Imports {
  readonly #files: Names;
  readonly #modules: Names;
  readonly #packages: Names;

  constructor(moves: Moves) {
    const pairs = [...moves];
    this.#files = new Names(pairs);
    this.#modules = new Names(pairs.map(([from, to]) => [moduleOf(from), moduleOf(to)]));
    this.#packages = new Names(
      pairs.filter(([from]) => from.endsWith('.go')).map(([from, to]) => [posix.dirname(from), posix.dirname(to)]),
    );
  }

  /** A name that the file's new version, `now`, still uses means something else, and stays. */
  follow(path: string, text: string, now = ''): string {
    const rewrite = (pattern: RegExp, change: (found: string, at: number) => string) => {
      const kept = new Set(now.match(pattern));
      return text.replace(pattern, (found: string, at: number) => (kept.has(found) ? found : change(found, at)));
    };
    if (path.endsWith('.py')) return rewrite(PYTHON, (found) => this.#python(found));
    if (path.endsWith('.go')) return rewrite(GO_IMPORT, (found) => this.#go(found));
    if (path.endsWith('.rs')) return rewrite(/\b\w+(?:::\w+)+/g, (found) => this.#rust(found));
    if (/\.(?:java|kt)$/.test(path))
      return rewrite(/(?<=^import (?:static )?)\w+\.[\w.]+/gm, (found) => this.#modules.atStart(found, 2));
    const words = new Set(now.match(PATH));
    return rewrite(PATH, (found, at) => {
      const isSpecifier = /\/|^\.+$/.test(found) && BEFORE_SPECIFIER.test(text.slice(Math.max(0, at - 24), at));
      const moved = this.#path(posix.dirname(path), found, isSpecifier);
      // Any other word may be the very thing that a test asks for, so the new version must have turned to it too.
      return isSpecifier || words.has(moved) ? moved : found;
    });
  }

  /** A Go test is part of its package, and can only be tried in that package's folder. */
  placeOf(path: string): string {
    const folder = path.endsWith('_test.go') ? this.#packages.whole.get(posix.dirname(path)) : undefined;
    return folder === undefined ? path : posix.join(folder, posix.basename(path));
  }

  /** Only an import may leave the extension out, or `/api/price` in a request would pass for a file. */
  #path(dir: string, found: string, isSpecifier: boolean): string {
    const isRelative = /^\.\.?(?:\/|$)/.test(found);
    const relative = (to: string) => posix.relative(`/${dir}`, `/${to}`).replace(/^(?!\.\.\/)/, './');
    const file = isRelative && this.#files.whole.get(posix.join(dir, found));
    if (file) return relative(file);
    if (!isSpecifier) return this.#files.atEnd(found);
    // TypeScript is imported as `.js`, so whatever extension was written stays.
    const [, stem = '', ending = ''] = /^(.*?)((?:\/index)?(?:\.[cm]?[jt]sx?)?)$/.exec(found)!;
    if (!isRelative) return this.#modules.atEnd(stem) + ending;
    const module = this.#modules.whole.get(posix.join(dir, stem, '.').replace(/^\.$/, 'index'));
    return module ? relative(module) + ending : found;
  }

  /** A module that is bound to a name keeps that name, so the body of the test stays as it was. */
  #python(found: string): string {
    const moved = (name: string, least = 1) => name.replace(/\w.*/, (dotted) => this.#modules.atStart(dotted, least));
    const [, indent, source, list] = /^([ \t]*)(?:from (\S+) )?import ([^]*)/.exec(found) ?? [];
    // In quotes it is the target of a patch. Otherwise one word may as well be a variable.
    if (list === undefined) return moved(found, /^\w/.test(found) ? 2 : 1);

    let isChanged = false;
    const items = list.replace(/#.*|[()]/g, '').split(',');
    const statements = items.flatMap((item) => {
      const [name, , alias] = item.trim().split(/\s+/);
      if (!name) return [];
      const was = source === undefined ? name : `${source.replace(/\w$/, '$&.')}${name}`;
      const now = moved(was);
      isChanged ||= now !== was;
      const [, parent, last] = source === undefined ? [] : (/^(.*[\w.]\.|\.)(\w+|\*)$/.exec(now) ?? []);
      const binding = /^\w+$/.test(alias ?? name) ? ` as ${alias ?? name}` : '';
      if (parent) return `from ${parent.replace(/(?<=\w)\.$/, '')} import ${last}${binding}`;
      return binding ? `import ${now}, ${now}${binding}` : `import ${now}`;
    });
    return isChanged ? indent + statements.join('; ') : found;
  }

  /** The first part may be the crate's name. */
  #rust(found: string): string {
    const dotted = found.replaceAll('::', '.');
    const inCrate = dotted.replace(/(?<=\.).*/, (rest) => this.#modules.atStart(rest, 1));
    return (inCrate === dotted ? this.#modules.atStart(dotted, 1) : inCrate).replaceAll('.', '::');
  }

  #go(found: string): string {
    const [, start, alias, was = ''] = /^((?:import)?\s*)(\S+ )?"(.*)"/.exec(found)!;
    const now = this.#packages.atEnd(was);
    const binding = posix.basename(now) === posix.basename(was) ? '' : `${posix.basename(was)} `;
    return `${start}${alias ?? binding}"${now}"`;
  }
}

/** Old paths with their new ones, as seen from any folder that holds both: an import leaves its root unsaid. */
class Names {
  readonly whole: Map<string, string>;
  readonly #ends = new Map<string, string[]>();
  #longest = 0;

  constructor(pairs: [string, string][]) {
    this.whole = new Map(pairs.filter(([from, to]) => from !== to));
    for (const pair of this.whole) {
      const [from, to] = pair.map((path) => path.split('/')) as [string[], string[]];
      this.#longest = Math.max(this.#longest, from.length);
      for (let root = 0; root < Math.min(from.length, to.length); root++) {
        this.#ends.set(from.slice(root).join('/'), to.slice(root));
        if (from[root] !== to[root]) break;
      }
    }
  }

  atStart(dotted: string, least: number): string {
    const parts = dotted.split('.');
    for (let end = Math.min(parts.length, this.#longest); end >= least; end--) {
      const now = this.#ends.get(parts.slice(0, end).join('/'));
      if (now) return [...now, ...parts.slice(end)].join('.');
    }
    return dotted;
  }

  atEnd(path: string): string {
    const parts = path.split('/');
    for (let start = Math.max(0, parts.length - this.#longest); start < parts.length; start++) {
      const now = this.#ends.get(parts.slice(start).join('/'));
      if (now) return [...parts.slice(0, start), ...now].join('/');
    }
    return path;
  }
}
