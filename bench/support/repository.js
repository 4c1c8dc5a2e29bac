import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A folder that is removed when the benchmark's process ends. */
export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'proofrun-bench-')));
  process.setMaxListeners(0).on('exit', () => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function folderNames(count = 20) {
  return Array.from({ length: count }, (_, index) => `f${index}`);
}

/**
 * A committed repository of `files` files of 1 KB in `folders` folders, with `extra` files beside them.
 * Its `env` has a home of its own, and nothing that would slow a tool's start or let it call out.
 */
export function repository({ files = 10_000, folders = 20, extra = {} } = {}) {
  const base = scratch();
  const [root, home] = [join(base, 'repo'), join(base, 'home')];
  const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', GIT_CONFIG_NOSYSTEM: '1', DO_NOT_TRACK: '1' };
  const git = (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', maxBuffer: Infinity });
  function write(path, content) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }

  write('../home/.gitconfig', '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n');
  const names = folderNames(folders);
  for (let file = 0; file < files; file++)
    write(`${names[file % folders]}/${file}.txt`, `${file}\n`.padStart(1024, '.'));
  for (const [path, content] of Object.entries(extra)) write(path, content);
  git('init', '--quiet', '--initial-branch=main');
  git('add', '-A');
  git('commit', '--quiet', '-m', 'Start');

  // Started through a link, as an install in node_modules/.bin would be.
  const proofrun = join(base, 'proofrun');
  symlinkSync(join(import.meta.dirname, '../../bin/proofrun.cjs'), proofrun);
  return { root, home, env, git, write, proofrun };
}
