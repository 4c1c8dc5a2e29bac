import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../process/paths.ts';
import type { Env, Occupant, Site } from './site.ts';

/**
 * - `cache`: only saves time. Each role writes its own.
 * - `packages`: a check has no network and needs what setup fetched, so it reads the store. An agent fetches its own.
 * - `programs`: large, and installed by setup. Checks and agents both read the store.
 */
type Kind = 'cache' | 'packages' | 'programs';

/** Each tool's variable, and the folder under the home that it uses when that is not set. */
const FOLDERS: [variable: string, usual: string, kind: Kind][] = [
  ['XDG_CACHE_HOME', '.cache', 'cache'],
  ['npm_config_cache', '.npm', 'cache'],
  ['YARN_CACHE_FOLDER', '.cache/yarn', 'cache'],
  ['BUN_INSTALL_CACHE_DIR', '.bun/install/cache', 'cache'],
  ['PIP_CACHE_DIR', '.cache/pip', 'cache'],
  ['UV_CACHE_DIR', '.cache/uv', 'cache'],
  ['GOCACHE', '.cache/go-build', 'cache'],
  ['CARGO_HOME', '.cargo', 'packages'],
  ['GOPATH', 'go', 'packages'],
  ['GOMODCACHE', 'go/pkg/mod', 'packages'],
  ['COREPACK_HOME', '.cache/node/corepack', 'packages'],
  ['YARN_GLOBAL_FOLDER', '.yarn/berry', 'packages'],
  ['UV_PYTHON_INSTALL_DIR', '.local/share/uv/python', 'programs'],
  ['PLAYWRIGHT_BROWSERS_PATH', '.cache/ms-playwright', 'programs'],
  ['PUPPETEER_CACHE_DIR', '.cache/puppeteer', 'programs'],
  ['CYPRESS_CACHE_FOLDER', '.cache/Cypress', 'programs'],
];

/** Points every tool that we know at a folder which this role may use. `writable` is the role's own. */
export function toolCaches(site: Site, who: Occupant, env: Env, writable: string): Env {
  const caches: Env = { UV_LINK_MODE: 'copy' };
  for (const [variable, usual, kind] of FOLDERS) {
    const users = env[variable] || join(env.HOME ?? '/', usual);
    const stored = join(site.store, usual);
    if (site.policy.writable.some((path) => isWithin(users, path))) caches[variable] = users;
    else if (who.role === 'setup' || kind === 'cache' || (who.role === 'agent' && kind === 'packages')) {
      caches[variable] = join(writable, usual);
    } else caches[variable] = existsSync(stored) ? stored : users;
  }
  return caches;
}
