import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string | Buffer;
  /** `latin1` carries any bytes through a string unharmed, for file names that are only handed back to git. */
  encoding?: 'utf8' | 'latin1';
  /** Exit codes besides 0 that are answers rather than failures. */
  allow?: number[];
}

export class GitError extends Error {
  readonly code = 'EGIT';
}

/** No hook, signer or daemon of the user's runs on our account. */
const QUIET = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'commit.gpgSign=false', 'gc.auto=0'].flatMap(
  (setting) => ['-c', setting],
);

/** These point at some repository, as they do inside a git hook, and it need not be the one we mean. */
const LOCATING =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_.*|PREFIX|NAMESPACE|.*_PATHSPECS)$/;

let inherited: NodeJS.ProcessEnv | undefined;

export function gitEnvironment(): NodeJS.ProcessEnv {
  return (inherited ??= {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATING.test(name))),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_REPLACE_OBJECTS: '1',
    LC_ALL: 'C',
  });
}

export function startGit(args: string[], { cwd, env }: GitOptions, stdio: StdioOptions): ChildProcess {
  // Its own process group: Ctrl-C must not cut short the snapshot that saves an agent's work.
  return spawn('git', [...QUIET, ...args], { cwd, env: { ...gitEnvironment(), ...env }, detached: true, stdio });
}

export function gitResult(args: string[], options: GitOptions): Promise<{ code: number; stdout: Buffer }> {
  const { input, encoding = 'utf8', allow = [] } = options;
  return new Promise((resolve, reject) => {
    const child = startGit(args, options, [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe']);
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    child.stdout!.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr!.on('data', (chunk: Buffer) => stderr.push(chunk));
    child.stdin?.on('error', () => {}).end(input!, encoding);
    child.on('error', reject).on('close', (code, signal) => {
      if (code !== null && (code === 0 || allow.includes(code)))
        return resolve({ code, stdout: Buffer.concat(stdout) });
      const verb = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c');
      reject(new GitError(`git ${verb} failed: ${Buffer.concat(stderr).toString().trim() || (signal ?? code)}`));
    });
  });
}

/** Git's output without its last newline. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  const { stdout } = await gitResult(args, options);
  return stdout.toString(options.encoding).replace(/\n$/, '');
}

/** The fields of `-z` output. */
export function fields(output: string): string[] {
  return output.split('\0').slice(0, -1);
}
