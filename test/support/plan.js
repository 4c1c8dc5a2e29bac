import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project, writeFiles } from './project.js';
import { hasSandbox } from './requires.js';

/**
 * A repository with a plan and a scripted agent. `agent` maps a step's id to shell code, or to a list with the code for
 * each attempt; `*` stands for any other step. The code finds its prompt in the file `$PROMPT`, and may write to `$OUT`.
 * `settings` go under [run], and `config` after it. Give `command` to use another program as the agent.
 */
export function planProject({
  plan,
  agent = {},
  files = {},
  settings = '',
  config = '',
  command,
  writable = [],
  name,
}) {
  const repo = project({}, { name });
  const out = join(repo.base, 'out');
  const cases = Object.entries(agent).flatMap(([step, code]) => {
    const pattern = step === '*' ? '*' : `'${step}'`;
    const attempts = [code].flat();
    return attempts.map(
      (script, index) => `${pattern}/${index === attempts.length - 1 ? '*' : index + 1}) ${script}\n;;`,
    );
  });
  writeFiles(repo.base, {
    'out/.keep': '',
    'agent/agent.sh': `#!/bin/bash
set -e
OUT='${out}'
PROMPT="$OUT/$PROOFRUN_STEP.$PROOFRUN_ATTEMPT.prompt"
cat > "$PROMPT"
echo "$PROOFRUN_STEP.$PROOFRUN_ATTEMPT" >> "$OUT/turns"
case "$PROOFRUN_STEP/$PROOFRUN_ATTEMPT" in
${cases.join('\n')}
esac
`,
  });
  repo.commit({
    'plan.md': plan,
    'proofrun.toml': `[agents.scripted]
command = ${JSON.stringify(command ?? [join(repo.base, 'agent/agent.sh')])}
[run]
agent = "scripted"
sandbox = ${hasSandbox && !settings.includes('# no sandbox')}
writable = ${JSON.stringify([out, ...writable])}
${settings}
${config}
`,
    ...files,
  });
  const output = (file) => (existsSync(join(out, file)) ? readFileSync(join(out, file), 'utf8') : '');
  return {
    ...repo,
    out,
    output,
    runPlan: (args = [], options) => repo.run(['run', 'plan.md', '--json', ...args], options),
    startPlan: (args = [], options) => repo.start(['run', 'plan.md', '--json', ...args], options),
    prompt: (step, attempt = 1) => output(`${step}.${attempt}.prompt`),
    /** The scripted agent's turns so far, as `step.attempt`. */
    turns: () => output('turns').split('\n').filter(Boolean),
    /** A file as it is on the run's branch. */
    landed: (report, path) => repo.git('show', `${report.branch}:${path}`),
    /** Every file on the run's branch, less the plan and the configuration. */
    landedFiles: (report) =>
      repo
        .git('ls-tree', '-r', '-z', '--name-only', report.branch)
        .split('\0')
        .filter((path) => path && !['plan.md', 'proofrun.toml'].includes(path)),
  };
}

export function step(report, id) {
  return report.steps.find((row) => row.id === id);
}
