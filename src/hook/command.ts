import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { shellQuote } from '../text/format.ts';
import type { HookOptions } from './consult.ts';

/** The shell command that a hook runs. Settings get committed, so a path of this machine is the last resort. */
export function hookCommand(root: string, { base, accept, tier, sandbox, attempts }: HookOptions): string {
  const args = [
    ...(base === undefined ? [] : ['--base', base]),
    ...accept.flatMap((command) => ['--accept', command]),
    ...(tier === undefined ? [] : ['--tier', tier]),
    ...(sandbox ? [] : ['--no-sandbox']),
    ...(attempts === undefined ? [] : ['--attempts', String(attempts)]),
  ];
  return [program(root), 'hook', ...args.map(shellQuote)].join(' ');
}

function program(root: string): string {
  const local = 'node_modules/.bin/proofrun';
  if (existsSync(join(root, local))) return `"$(git rev-parse --show-toplevel)/${local}"`;
  // npx and npm scripts add folders to PATH that an agent will not have.
  const lasting = (process.env.PATH ?? '').split(delimiter).filter((dir) => !dir.endsWith('node_modules/.bin'));
  if (lasting.some((dir) => existsSync(join(dir, 'proofrun')))) return 'proofrun';
  return [process.execPath, realpathSync(process.argv[1]!)].map(shellQuote).join(' ');
}
