import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installPeer } from './support/peers.js';
import { repository } from './support/repository.js';
import { inTurns } from './support/timing.js';

/** Stands in for `claude` under both tools: it writes one file, says that it is done, and exits. */
const AGENT = `#!/bin/sh
cat > /dev/null
echo done > "\${PROOFRUN_STEP:-task-$$}.txt"
echo '{"type":"result","subtype":"success","is_error":false,"result":"Done.","usage":{"input_tokens":1,"output_tokens":1}}'
`;

export function bench() {
  const [first, warm] = [proofrun(10, 10_000), proofrun(10, 10_000)];
  const emptyPool = () => rmSync(join(first.env.HOME, '.cache'), { recursive: true, force: true });
  const [onFirstUse, withWarmPool, peer] = inTurns([{ ...first, before: emptyPool }, warm, ralphy(10)], {
    rounds: 5,
    warmUps: 1,
  });
  const [long, short] = inTurns([proofrun(500, 10_000), proofrun(50, 10_000)], { rounds: 1, warmUps: 1 });
  const [reading, start] = inTurns([largePlan(), { argv: [process.execPath, '-e', '0'], env: {} }]);
  return [
    { name: '10 steps, first use', ours: onFirstUse, peer, peerName: 'ralphy-cli', target: 0.5 },
    { name: '10 steps, warm pool', ours: withWarmPool, peer, peerName: 'ralphy-cli', target: 0.25 },
    { name: 'one step of 500', ours: long / 500, peer: short / 50, peerName: 'one step of 50', target: 1 },
    { name: 'reading a 1 MB plan', ours: reading, peer: start, peerName: 'node -e 0', target: 20 },
  ];
}

function tasks(count, line) {
  return `# Tasks\n\n${Array.from({ length: count }, (_, index) => line(`s${index}`)).join('\n')}\n`;
}

/** Tasks as superpowers writes them: files, sub-steps, code, and runs that should fail and then pass. */
function largePlan() {
  const task = (n) => `### Task ${n}: Add feature ${n}

**Files:**
- Create: \`src/feature${n}.ts\`
- Test: \`test/feature${n}.test.ts\`

- [ ] **Step 1: Write the failing test**

\`\`\`ts
${`expect(feature${n}({ cents: 100, quantity: 3 })).toEqual({ total: 300 });\n`.repeat(8)}\`\`\`

Run: \`npm test -- feature${n}\`
Expected: FAIL, since the module does not exist

- [ ] **Step 2: Implement it**

Keep prices in whole cents, and round once at the end, as \`src/money.ts\` does.

Run: \`npm test -- feature${n}\`
Expected: PASS

`;
  let plan = '# Features\n\n';
  for (let n = 1; plan.length < 1_000_000; n++) plan += task(n);
  const { root, env, proofrun: program } = repository({ files: 0, extra: { 'plan.md': plan } });
  return { argv: [program, 'plan', 'plan.md', '--json'], cwd: root, env, expect: /npm test -- feature1000/ };
}

function withAgent(extra, files) {
  const repo = repository({ files, extra });
  repo.write('../bin/claude', AGENT);
  return { ...repo, env: { ...repo.env, PATH: `${join(dirname(repo.root), 'bin')}:${repo.env.PATH}` } };
}

/** Each step has a check of its own, and is judged and proven inside the sandbox. */
function proofrun(steps, files) {
  const plan = tasks(steps, (id) => `- [ ] Write ${id} \`id: ${id}\` \`after: none\` \`accept: test -f ${id}.txt\``);
  const { root, env, proofrun: program } = withAgent({ 'plan.md': plan }, files);
  const argv = [program, 'run', 'plan.md', '--agent', 'claude', '-j', '2'];
  return { argv, cwd: root, env, expect: new RegExp(`${steps} proven`) };
}

function ralphy(steps) {
  const { root, env, git } = withAgent({ 'PRD.md': tasks(steps, (id) => `- [ ] Write ${id}`) }, 10_000);
  const start = git('rev-parse', 'HEAD').trim();
  return {
    argv: [join(installPeer('ralphy-cli@4.7.2'), 'ralphy'), '--parallel', '--max-parallel', '2'],
    cwd: root,
    env,
    expect: new RegExp(`Completed: +${steps}`),
    // It ticks the plan in place, and keeps its worktrees inside the repository.
    before() {
      git('reset', '--quiet', '--hard', start);
      git('clean', '-ffdxq');
      git('worktree', 'prune');
    },
  };
}
