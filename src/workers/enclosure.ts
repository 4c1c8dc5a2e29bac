import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, extname, isAbsolute, join, resolve } from 'node:path';
import { createFootprint, footprint } from '../agents/footprint.ts';
import type { Sandbox } from '../process/launch.ts';
import { isWithin, realName } from '../process/paths.ts';
import type { Env, Occupant, Site } from './site.ts';
import { neededFromTmp, privatePaths, programOf } from './visibility.ts';

/** What an occupant may write, read and not see. `env` is its environment, and `inherited` is the user's. */
export function sandboxFor(
  site: Site,
  who: Occupant,
  { env, inherited, tmp, caches }: { env: Env; inherited: Env; tmp: string; caches: string },
): Sandbox {
  const { policy } = site;
  for (const path of policy.writable) create(path);
  const state = { writable: [] as string[], readOnly: [] as string[] };
  if (who.role === 'agent') {
    createFootprint(who.agent, env);
    Object.assign(state, footprint(who.agent, env));
  }
  // Below a writable folder a path may have been swapped for a link, and a rule for it would follow that link.
  const own = [site.workspace, caches];
  const isOwn = (path: string) => own.some((folder) => isWithin(path, folder));
  const writable = [...own, ...[...policy.writable, ...state.writable].filter((path) => !isOwn(path))];
  // An agent calls proofrun too, which may be installed in the checkout's node_modules.
  const proofrun = [process.execPath, realName(process.argv[1] ?? '/')];
  const program =
    who.role === 'agent' ? [who.agent.command, proofrun].flatMap((argv) => programOf(argv, site, env)) : [];

  const granted = new Set([...policy.writable, ...policy.readable].map(realName));
  const shown = new Set([...granted, ...policy.writable, ...policy.readable, ...program]);
  const hidden = [
    join(site.gitDir, 'proofrun'),
    site.cache,
    ...privatePaths(who, inherited).filter((path) => !granted.has(realName(path))),
    ...policy.hidden.map((path) => resolve(path)).filter((path) => !shown.has(path)),
  ];

  const needed = [...program, ...neededFromTmp(site, who, env), ...(env.PATH?.split(':').filter(isAbsolute) ?? [])];
  const readable = [
    ...[site.checkout, site.store, site.sharedStore].filter((path) => !writable.includes(path)),
    site.gitDir,
    join(site.own, 'links'),
    ...policy.readable,
    ...state.readOnly.filter((path) => !isOwn(path)),
    ...needed.filter((path) => !writable.some((folder) => isWithin(path, folder))),
  ];
  return { writable, readable, hidden, tmp, network: who.role === 'check' ? who.network : 'host' };
}

/** Only what exists can be made writable. A name with an extension is taken for a file. */
function create(path: string): void {
  if (existsSync(path)) return;
  try {
    mkdirSync(extname(path) ? dirname(path) : path, { recursive: true });
    if (extname(path)) writeFileSync(path, '', { flag: 'wx' });
  } catch {
    // The command could not have created it either.
  }
}
