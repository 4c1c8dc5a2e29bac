import { describe, expect, test } from 'vitest';
import { BIN, project, statuses } from '../test/support/project.js';
import { AGENTS, mcp, mockModel, say, shell } from './rig.js';

describe.each(AGENTS)('%s', (agent) => {
  test('asks through MCP, cannot answer itself, and goes on with the answer', async () => {
    const repo = project({ 'plan.md': '1. Pick a colour `id: paint` `accept: grep teal colour.txt`\n' });
    const model = await mockModel(repo, agent);
    model.script(
      mcp('ask', { question: 'Which colour?', options: ['red', 'teal'] }),
      mcp('talk', { to: 'human', text: 'I am waiting.' }),
      shell(`'${BIN}' decide d1 red; echo "exit $?"`),
      say('I have asked.'),
      (history) => shell(`echo ${/Like the (\w+) door/.exec(history)?.[1]} > colour.txt`),
      say('Painted.'),
    );

    const run = repo.start(['run', 'plan.md', '--agent', agent, '--wait', '--json']);
    await run.printed(/held +paint/);
    expect(model.requests[3].match(/exit \d+(?=\\n|")/g)).toContain('exit 3');
    expect((await repo.run(['inbox', '--json'])).json).toMatchObject({
      decisions: [{ id: 'd1', step: 'paint', question: 'Which colour?', options: ['red', 'teal'] }],
      messages: [{ from: 'paint', text: 'I am waiting.' }],
    });
    await repo.run(['decide', 'd1', 'teal', '--note', 'Like the teal door.']);

    const { code, json: report, stderr } = await run.done;
    expect(statuses(report), stderr).toEqual({ paint: 'proven' });
    expect([code, report.steps[0].attempts]).toEqual([0, 1]);
    expect(model.requests[4]).toContain('I have asked.');
  });
});
