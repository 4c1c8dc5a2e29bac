import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** Installs `name@version` packages from npm into the user's cache folder, once. Gives their node_modules/.bin. */
export function installPeer(...packages) {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const dir = join(cache, 'proofrun-bench', packages.join('+').replaceAll('/', '-'));
  if (!existsSync(join(dir, 'node_modules/.package-lock.json'))) {
    mkdirSync(dir, { recursive: true });
    const flags = ['--prefix', dir, '--ignore-scripts', '--no-audit', '--no-fund', '--save-exact'];
    execFileSync('npm', ['install', ...flags, ...packages], { cwd: dir, stdio: ['ignore', 2, 2] });
  }
  return join(dir, 'node_modules/.bin');
}
