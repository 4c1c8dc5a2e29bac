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

export function environments(root: string) {
  const env = callerEnvironment(root);
  const names = Object.keys(env).sort();
  const namesFor = (pattern: string) =>
    names.filter((name) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
  const pick = (patterns: string[]) => Object.fromEntries(patterns.flatMap(namesFor).map((name) => [name, env[name]!]));
  const standard = pick(STANDARD);
  // The whole environment differs between any two shells, and `--failed` would never keep a pass.
  const spelledOut = ({ inputs, run }: Gate) => (inputs ? [] : (run.match(/(?<=\$\{?)\w+/g) ?? []));
  const keyed = (gate: Gate): Env => ({ ...standard, ...pick([...gate.env, ...spelledOut(gate)]), ...gate.vars });
  return {
    /** What goes into the gate's key. */
    keyed,
    /** What its command gets. A gate that can be cached gets nothing that is not in its key. */
    seen: (gate: Gate): Env => (gate.inputs ? keyed(gate) : { ...env, ...gate.vars }),
  };
}

/** As in a workspace, the project's `.venv` comes first, unless another is active. */
function callerEnvironment(root: string): Env {
  const env = { ...process.env } as Env;
  const bin = join(root, '.venv', 'bin');
  return env.VIRTUAL_ENV || !existsSync(bin) ? env : { ...env, PATH: [bin, env.PATH].filter(Boolean).join(delimiter) };
}
