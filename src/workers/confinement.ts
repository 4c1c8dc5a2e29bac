import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createFootprint, footprint } from '../agents/footprint.ts';
import type { Sandbox } from '../process/launch.ts';
import { isWithin } from '../process/paths.ts';
import { environmentFor } from './environment.ts';
import type { Env, Occupant, Site } from './site.ts';
import { toolCaches } from './tool-caches.ts';
import { neededFromTmp, privatePaths, programOf } from './visibility.ts';

export type { Occupant, Policy, Site } from './site.ts';

/**
 * The environment and the sandbox for the next command in a workspace. It clears away the temporary files
 * of the command before, so a workspace runs one command at a time.
 */
export function confine(site: Site, who: Occupant): { env: Env; sandbox: Sandbox | undefined } {
  const { policy } = site;
  const fresh = join(site.own, 'fresh');
  const tmp = join(fresh, 'tmp');
  const caches = { setup: site.store, agent: join(site.own, 'agent-caches'), check: join(fresh, 'caches') }[who.role];
  remove(fresh);
  for (const folder of [tmp, caches]) mkdirSync(folder, { recursive: true, mode: 0o700 });

  const inherited = { HOME: homedir(), ...process.env } as Env;
  const env = environmentFor(site, who, inherited);
  Object.assign(env, toolCaches(site, who, env, caches));
  env.TMPDIR = policy.sandbox && process.platform === 'linux' ? '/tmp' : tmp;
  for (const name of ['TMP', 'TEMP']) if (name in env) env[name] = env.TMPDIR;
  if (!policy.sandbox) return { env, sandbox: undefined };

  const writable = [site.workspace, caches, ...policy.writable];
  const readable = [site.checkout, site.gitDir, ...policy.readable];
  if (who.role !== 'setup') readable.push(site.store);
  if (who.role === 'agent') {
    createFootprint(who.agent, env);
    const own = footprint(who.agent, env);
    writable.push(...own.writable);
    readable.push(...own.readOnly);
  }
  const hidden = [...privatePaths(site, who, inherited), ...policy.hidden];
  const needed = [
    ...neededFromTmp(who, env, hidden),
    ...(who.role === 'agent' ? programOf(who.agent.command, site, env) : []),
  ];
  readable.push(...needed.filter((path) => !writable.some((folder) => isWithin(path, folder))));
  return { env, sandbox: { writable, readable, hidden, tmp, network: who.role === 'check' ? who.network : 'host' } };
}

function remove(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // Go and some tests leave folders that not even their owner may write to.
    execFileSync('chmod', ['-R', 'u+rwX', folder]);
    rmSync(folder, { recursive: true, force: true });
  }
}
