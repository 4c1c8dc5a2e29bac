// `npm start`: runs a plan on a copy of the example repository.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const bin = join(import.meta.dirname, '../bin/proofrun.cjs');
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'proofrun-demo-')));
const shop = join(folder, 'shop');
cpSync(join(import.meta.dirname, 'shop'), shop, { recursive: true });
cpSync(join(import.meta.dirname, 'stand-in.js'), join(folder, 'stand-in.mjs'));

// Everything stays in the one folder, workspaces included.
const env = { ...process.env, XDG_CACHE_HOME: join(folder, 'cache') };
const run = (program, args, stdio = 'inherit') => spawnSync(program, args, { cwd: shop, env, stdio });
const settings = ['user.name=Demo', 'user.email=demo@example.com', 'commit.gpgSign=false', 'core.hooksPath=/dev/null'];
for (const args of [
  ['init', '-qb', 'main'],
  ['add', '-A'],
  ['commit', '-qm', 'Start the shop'],
]) {
  run('git', [...settings.flatMap((setting) => ['-c', setting]), ...args]);
}

console.log(`A six-step plan, on a copy of a small repository in ${shop}.
The agent is a scripted stand-in, not a model. It always says "Done. All tests pass."
Once that is false (tax), and once it is true only because it edited a test (quantities).
`);
// The stand-in is harmless, so a machine with no sandbox can still show the demo.
const { machine } = JSON.parse(run(process.execPath, [bin, 'doctor', '--json'], 'pipe').stdout);
const sandbox = machine.sandbox.available ? [] : ['--no-sandbox'];
const { status } = run(process.execPath, [
  bin,
  'run',
  'plan.md',
  '--agent',
  'scripted-stand-in',
  '-j',
  '3',
  ...sandbox,
]);

console.log(`
Look around:
  cd ${shop}
  ${bin} logs quantities

The same plan with a real agent:
  ${bin} run plan.md --agent claude`);
process.exitCode = status ?? 1;
