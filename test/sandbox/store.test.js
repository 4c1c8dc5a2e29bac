import { expect, test } from 'vitest';
import { planProject } from '../support/plan.js';
import { statuses } from '../support/project.js';

test("each setup starts from what the user's commit downloaded, and a change's downloads stay its own", async () => {
  const install = `mkdir -p "$CARGO_HOME/got"; ls "$CARGO_HOME/got" | xargs > found; touch "$CARGO_HOME/got/$(cat wanted)"`;
  const repo = planProject({
    plan: `1. A \`id: a\` \`accept: grep -x base found && test -f "$CARGO_HOME/got/$(cat wanted)" -a -f a\`
2. B \`id: b\` \`accept: grep -x base found && test -f "$CARGO_HOME/got/$(cat wanted)" -a -f b\`\n`,
    agent: { '*': 'echo $PROOFRUN_STEP > wanted; touch $PROOFRUN_STEP' },
    files: { 'install.sh': install, wanted: 'base\n' },
    settings: 'attempts = 1',
    config: '[setup]\nrun = "sh install.sh"\ninputs = ["wanted"]',
  });
  expect(statuses((await repo.runPlan()).json)).toEqual({ a: 'proven', b: 'proven' });
});
