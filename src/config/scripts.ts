import { posix } from 'node:path';
import { invocations } from '../conventions/shell.ts';

const INTERPRETER = /(?:^|\/)(?:(?:ba|da|z)?sh|source|\.|node|tsx|bun|python[\d.]*|ruby|perl|php)$/;
const RECIPES: Record<string, string[]> = {
  make: ['GNUmakefile', 'makefile', 'Makefile'],
  just: ['justfile', 'Justfile'],
};

/** The files that a command line runs as programs, relative to the repository's root. They need not exist. */
export function scriptsOf(command: string): string[] {
  return invocations(command).flatMap(({ program, args, dir }) => {
    const files = [
      ...(program.includes('/') ? [program] : []),
      ...(INTERPRETER.test(program) ? args.filter((arg) => !arg.startsWith('-')).slice(0, 1) : []),
      ...(Object.hasOwn(RECIPES, program) ? RECIPES[program]! : []),
    ];
    return files.filter((file) => /^[^/$~]/.test(file)).map((file) => posix.join(dir, file));
  });
}
