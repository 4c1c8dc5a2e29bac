import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Gate } from '../config/gates.ts';

export type Env = Record<string, string>;

/** Who and where the user is, and where their toolchains are. None of these differs from one run to the next. */
const STANDARD = [
  ['PATH', 'HOME', 'USER', 'LOGNAME', 'TMPDIR', 'LANG', 'LC_*', 'TZ', 'CI'],
  ['XDG_CACHE_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'LD_LIBRARY_PATH'],
  ['VIRTUAL_ENV', 'CONDA_PREFIX', 'PYENV_ROOT', 'PYENV_VERSION', 'VOLTA_HOME', 'ASDF_DIR', 'ASDF_DATA_DIR'],
  ['CARGO_HOME', 'RUSTUP_HOME', 'RUSTUP_TOOLCHAIN', 'GOROOT', 'GOPATH', 'GOCACHE', 'GOMODCACHE'],
  ['JAVA_HOME', 'GEM_HOME', 'GEM_PATH', 'DEVELOPER_DIR', 'SDKROOT'],
].flat();

/** The caller's environment. As in a workspace, the project's `.venv` comes first, unless another is active. */
export function callerEnvironment(root: string): Env {
  const env = { ...process.env } as Env;
  const bin = join(root, '.venv', 'bin');
  if (!env.VIRTUAL_ENV && !env.CONDA_PREFIX && existsSync(bin))
    env.PATH = [bin, env.PATH].filter(Boolean).join(delimiter);
  return env;
}

/** Gives a function for the part of `env` that goes into a gate's key, which is all that a gate with `inputs` sees. */
export function keyedEnvironments(env: Env): (gate: Gate) => Env {
  const names = Object.keys(env).sort();
  const pick = (patterns: string[]): Env => {
    const wanted = (pattern: string) =>
      pattern.endsWith('*')
        ? names.filter((name) => name.startsWith(pattern.slice(0, -1)))
        : names.includes(pattern)
          ? pattern
          : [];
    return Object.fromEntries(patterns.flatMap(wanted).map((name) => [name, env[name]!]));
  };
  const standard = pick(STANDARD);
  return (gate) => ({ ...standard, ...pick(gate.env), ...gate.vars });
}
