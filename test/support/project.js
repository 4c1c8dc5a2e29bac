import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const BIN = join(import.meta.dirname, '../../bin/proofrun.cjs');

/** A folder that is removed when the test ends. */
export function scratch(parent = tmpdir()) {
  const dir = realpathSync(mkdtempSync(join(parent, 'proofrun-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  return dir;
}

/** Files that start with `#!` are made executable, and `null` removes a file. */
export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name);
    if (content === null) {
      rmSync(path, { recursive: true });
      continue;
    }
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** A real repository with `files` committed, a home of its own, and the built CLI to run in it. */
export function project(files = {}, { name = 'repo', git: useGit = true } = {}) {
  const base = scratch();
  const root = join(base, name);
  const home = join(base, 'home');
  for (const dir of [root, home]) mkdirSync(dir);
  const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', GIT_CONFIG_NOSYSTEM: '1' };

  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: root,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();

  const write = (changes) => writeFiles(root, changes);

  function commit(changes = {}) {
    write(changes);
    git('add', '-A');
    git('commit', '--quiet', '--allow-empty', '--no-verify', '--no-gpg-sign', '-m', 'change');
  }

  function start(args, options = {}) {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: options.cwd ?? root,
      env: { ...env, ...options.env },
    });
    child.stdin.on('error', () => {}).end(options.stdin);
    const seen = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        seen[stream] += text;
        child.emit('output');
      });
    }
    const done = once(child, 'close').then(([code, signal]) => ({
      code,
      signal,
      ...seen,
      get json() {
        return JSON.parse(seen.stdout);
      },
    }));
    onTestFinished(async () => {
      child.kill('SIGTERM');
      await done;
    });
    /** Resolves once either stream matches. */
    async function printed(pattern) {
      const matches = () => pattern.test(seen.stdout + seen.stderr);
      while (!matches()) {
        const ended = await Promise.race([once(child, 'output').then(() => false), done]);
        if (ended && !matches()) throw new Error(`ended without printing ${pattern}:\n${seen.stdout}${seen.stderr}`);
      }
    }
    return { child, done, printed };
  }

  write(files);
  if (useGit) {
    git('init', '--quiet', '--initial-branch=main');
    commit();
  }
  return {
    base,
    root,
    home,
    env,
    git,
    write,
    commit,
    start,
    run: (args, options) => start(args, options).done,
    read: (path) => readFileSync(join(root, path), 'utf8'),
    exists: (path) => existsSync(join(root, path)),
  };
}

/** A report's steps as `{ id: 'status' }`, or `'status reason'` where there is one. */
export function statuses(report) {
  return Object.fromEntries(
    report.steps.map((step) => [step.id, [step.status, step.reason].filter(Boolean).join(' ')]),
  );
}
