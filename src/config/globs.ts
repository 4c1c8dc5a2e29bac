import picomatch from 'picomatch';

/** Paths are relative to the repository's root. A leading `!` excludes, wherever it stands in the list. */
export function matcher(globs: string[]): (path: string) => boolean {
  const included = anyOf(globs.filter((glob) => !isExclusion(glob)));
  const excluded = anyOf(globs.filter(isExclusion).map((glob) => glob.slice(1)));
  return (path) => included(path) && !excluded(path);
}

export function isExclusion(glob: string): boolean {
  return glob.startsWith('!');
}

/** `./src/` and `/src` mean `src`, and `.` means everything. */
export function tidyGlob(glob: string): string {
  return glob.replace(/^(\.?\/)+|\/+$/g, '').replace(/^\.?$/, '**');
}

function anyOf(globs: string[]): (path: string) => boolean {
  const tests = globs.map(tidyGlob).map((glob) => {
    // Taken as written too, since folders such as `app/[id]` and `app/(shop)` are common.
    const literal = `${glob.replace(/\/\*\*$/, '')}/`;
    const pattern = /[*?[\]{}()\\]/.test(literal) ? compile(glob) : undefined;
    return (path: string) => `${path}/`.startsWith(literal) || (pattern?.(path) ?? false);
  });
  return (path) => tests.some((test) => test(path));
}

function compile(glob: string): (path: string) => boolean {
  // A folder covers what is in it, but `src/*` means one level only. The `s` flag is for a newline in a name.
  const forms = glob.endsWith('*') ? [glob] : [glob, `${glob}/**`];
  return picomatch(forms, { dot: true, flags: 's', nonegate: true });
}
