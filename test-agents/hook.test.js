import { execFile } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { project } from '../test/support/project.js';
import { mockModel, say, shell } from './rig.js';

/** Each is started as a person would, and finds the hook in the project's settings by itself. */
const STARTS = {
  claude: ['-p', 'Work.', '--allowedTools', 'Bash'],
  codex: ['exec', '--dangerously-bypass-approvals-and-sandbox', '--dangerously-bypass-hook-trust', 'Work.'],
  gemini: ['--approval-mode', 'yolo', '-p', 'Work.'],
};

describe.each(Object.keys(STARTS))('the stop hook in %s', (name) => {
  async function setUp() {
    const repo = project(
      { 'proofrun.toml': '[gates.lint]\nrun = "! grep -Hn BUG a"\n', a: 'fine' },
      { name: 'my répo' },
    );
    const model = await mockModel(repo, name);
    if (name === 'codex') {
      appendFileSync(join(repo.home, '.codex/config.toml'), `[projects."${repo.root}"]\ntrust_level = "trusted"\n`);
    }
    await repo.run(['hook', 'install', name, '--attempts', '2']);
    repo.commit();
    function work() {
      const env = { ...repo.env, GEMINI_CLI_TRUST_WORKSPACE: 'true' };
      const running = promisify(execFile)(name, STARTS[name], { cwd: repo.root, env });
      running.child.stdin.end();
      return running;
    }
    return { repo, model, work };
  }

  test('keeps the agent working until the change passes', async () => {
    const { repo, model, work } = await setUp();
    model.script(shell('echo BUG > a'), say('Done.'), shell('echo mended > a'), say('Really done.'));
    await work();
    expect(model.requests.map((body) => body.includes('a:1:BUG'))).toEqual([false, false, true, true]);
    expect((await repo.run(['report', '--json'])).json).toMatchObject({ kind: 'verify', outcome: 'passed' });
  });

  test('lets go of an agent that never mends it', async () => {
    const { repo, model, work } = await setUp();
    model.script(shell('echo BUG > a'), ...Array.from({ length: 8 }, (_, index) => say(`Claim ${index}.`)));
    await work();
    expect(model.requests).toHaveLength(4);
    expect((await repo.run(['report', '--json'])).json.outcome).toBe('failed');
  });
});
