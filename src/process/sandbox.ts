import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { oneLine } from '../text/format.ts';
import { findBubblewrap } from './bubblewrap.ts';
import { runProcess } from './run.ts';

const INSTALL =
  'Install it with `sudo apt install bubblewrap` (Debian, Ubuntu), `sudo dnf install bubblewrap` (Fedora) ' +
  'or `sudo pacman -S bubblewrap` (Arch).';
const NAMESPACES =
  'It needs user namespaces. On Ubuntu 24.04, allow them with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` ' +
  'or an AppArmor profile for bwrap. A container must be started with the right to make them. ' +
  'If bwrap itself is broken, `sudo apt install --reinstall bubblewrap`.';

/** Why no sandbox can start here, and how to mend that. Found out by starting one. */
export async function sandboxProblem(): Promise<string | undefined> {
  const isLinux = process.platform === 'linux';
  if (isLinux && !findBubblewrap()) return `The sandbox needs bubblewrap, which is not installed. ${INSTALL}`;
  const tmp = mkdtempSync(join(tmpdir(), 'proofrun-'));
  const { code, tail } = await runProcess({
    argv: ['/bin/sh', '-c', ':'],
    cwd: '/',
    env: {},
    log: () => {},
    signal: new AbortController().signal,
    timeoutMs: 30_000,
    sandbox: { writable: [], readable: [], hidden: [], tmp, network: 'none' },
    tag: 'sandbox-probe',
  }).finally(() => rmSync(tmp, { recursive: true }));
  if (code === 0) return undefined;
  if (!isLinux) return `sandbox-exec cannot start a sandbox here (${oneLine(tail)}).`;
  return `bubblewrap cannot start a sandbox here (${oneLine(tail)}). ${NAMESPACES}`;
}
