import { posix } from 'node:path';

/** One program that a command line starts, seen through launchers such as `npx`, `env` and `sh -c`. */
export interface Invocation {
  /** As written; for `python -m NAME`, the module. */
  program: string;
  args: string[];
  /** Where it runs, relative to the repository's root. */
  dir: string;
  /** Something else reads what it prints, so its exit status is not the whole verdict. */
  examined: boolean;
}

interface Simple {
  words: string[];
  examined: boolean;
}

const TOKEN =
  /#[^\n]*|(?:\$\(|<\(|&&|\|\||\d?>&\d|&>|\d?>>?|[\n;|&()`<])|(?:\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|\$(?!\()|[^\s;|&()`<>'"\\$])+/g;
const QUOTED = /\\([^])|'([^']*)'|"((?:\\[^]|[^"\\])*)"/g;
const SUBSTITUTION = /\$\(([^()]*)\)/g;
const KEYWORD = /^(?:if|then|elif|else|fi|while|until|do|done|[!{}]|\w+=[^]*)$/;
const RELAY = /^(?:tee|tail|head|cat)$/;
const LAUNCHER =
  /^(?:env|cross-env|exec|time|nice|xvfb-run|npx|pnpx|bunx|uvx|c8|nyc|timeout|(?:uv|poetry|pipenv|pdm|hatch|coverage) run|(?:bundle|npm|pnpm|yarn) exec)$/;

/** Not a shell: it finds the programs in the lines that people write, and expands nothing. */
export function invocations(line: string, start = '.'): Invocation[] {
  let dir = start;
  return split(line).flatMap(({ words, examined }) => {
    const [program, ...args] = unwrap(words);
    if (program === undefined) return [];
    if (program === 'cd' && /^[\w.]/.test(args[0] ?? '')) dir = posix.join(dir, args[0] ?? '');
    const inline = /(?:^|\/)(?:ba|z|da)?sh$/.test(program) ? args.findIndex((arg) => /^-[a-z]*c$/.test(arg)) : -1;
    if (inline < 0) return [{ program, args, dir, examined }];
    return invocations(args[inline + 1] ?? '', dir).map((inner) => ({
      ...inner,
      examined: examined || inner.examined,
    }));
  });
}

function split(line: string): Simple[] {
  const found: Simple[] = [];
  const outer: Simple[] = [];
  let upstream: Simple[] = [];
  let redirect: string | undefined;
  const begin = (examined: boolean) => {
    const next: Simple = { words: [], examined };
    found.push(next);
    return next;
  };
  let current = begin(false);
  let backquoted = false;

  for (const [token] of line.replaceAll('\\\n', ' ').matchAll(TOKEN)) {
    if (token === '`') backquoted = !backquoted;
    if (token.startsWith('#') || /^\d?>&\d$/.test(token)) continue;
    if (/^(?:&>|\d?>>?|<)$/.test(token)) redirect = token;
    else if (/^[$<]?\($/.test(token) || (token === '`' && backquoted)) {
      outer.push(current);
      current = begin(token !== '(');
    } else if (token === ')' || token === '`') current = outer.pop() ?? begin(false);
    else if (/^[\n;|&]+$/.test(token)) {
      upstream = token === '|' ? [...upstream, current] : [];
      current = begin(false);
    } else if (redirect) {
      if (/^1?>/.test(redirect) && token !== '/dev/null') current.examined = true;
      redirect = undefined;
    } else {
      if (current.words.length === 0 && !RELAY.test(token)) for (const feeder of upstream) feeder.examined = true;
      current.words.push(token.replace(QUOTED, (_, a?: string, b?: string, c?: string) => a ?? b ?? c ?? ''));
      for (const [, inner = ''] of token.startsWith("'") ? [] : token.matchAll(SUBSTITUTION)) {
        for (const { words } of split(inner)) found.push({ words, examined: true });
      }
    }
  }
  return found;
}

function unwrap(words: string[]): string[] {
  let at = 0;
  for (;;) {
    const [first = '', second = ''] = words.slice(at, at + 2);
    if (KEYWORD.test(first)) at += 1;
    else if (/(?:^|\/)python[\d.]*$/.test(first) && words.slice(at, at + 4).includes('-m')) {
      at = words.indexOf('-m', at) + 1;
    } else if (LAUNCHER.test(first) || LAUNCHER.test(`${first} ${second}`)) {
      at += LAUNCHER.test(first) ? 1 : 2;
      while (/^(?:-|\d)/.test(words[at] ?? '')) at += 1;
    } else return words.slice(at);
  }
}
