import { mkdirSync, mkdtempSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Sandbox } from '../process/launch.ts';
import { sandboxFor } from './enclosure.ts';
import { environmentFor } from './environment.ts';
import { emptyFolder, removeFolder } from './files.ts';
import { GO_CACHE, seedGoCache } from './go-cache.ts';
import type { Env, Occupant, Site } from './site.ts';
import { toolCaches } from './tool-caches.ts';

export type { Occupant, Policy, Site } from './site.ts';

/**
 * The environment and the sandbox for the next command in a workspace. It clears away the temporary files
 * of the command before, so a workspace runs one command at a time.
 */
export function confine(site: Site, who: Occupant): { env: Env; sandbox: Sandbox | undefined } {
  const { policy } = site;
  const fresh = join(site.own, 'fresh');
  const standsInForTmp = policy.sandbox && process.platform === 'linux';
  const tmp = standsInForTmp ? join(fresh, 'tmp') : shortTmp(site.own);
  const caches = { setup: site.store, agent: join(site.own, 'agent-caches'), check: join(fresh, 'caches') }[who.role];
  for (const folder of [tmp, join(fresh, 'caches')]) emptyFolder(folder);
  const isNew = mkdirSync(caches, { recursive: true, mode: 0o700 }) !== undefined;
  // Only an empty folder is sure to hold no link that an occupant has left.
  if (who.role === 'check') seedGoCache(join(site.store, GO_CACHE), join(caches, GO_CACHE));
  // An agent's caches outlive the workspace's copy of the store.
  else if (isNew && who.role === 'agent') seedGoCache(join(site.sharedStore, GO_CACHE), join(caches, GO_CACHE));

  const inherited = { HOME: homedir(), ...process.env } as Env;
  const env = environmentFor(site, who, inherited);
  Object.assign(env, toolCaches(site, who, env, caches));
  env.TMPDIR = standsInForTmp ? '/tmp' : tmp;
  for (const name of ['TMP', 'TEMP']) if (name in env) env[name] = env.TMPDIR;
  return { env, sandbox: policy.sandbox ? sandboxFor(site, who, { env, inherited, tmp, caches }) : undefined };
}

const shortTmps = new Map<string, string>();

/** A socket's path has about 100 bytes, and tests bind theirs in TMPDIR. A folder in the pool would use most of them. */
function shortTmp(own: string): string {
  if (shortTmps.size === 0) process.once('exit', () => shortTmps.forEach((folder) => removeFolder(folder)));
  if (!shortTmps.has(own)) shortTmps.set(own, mkdtempSync(join(tmpdir(), 'proofrun-')));
  return shortTmps.get(own)!;
}
