import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { turn } from './turn.js';

const script = (text) => ({ name: 'mine', adapter: 'command', command: ['bash', '-c', text], args: [] });

test('the prompt is on stdin, and stdout alone is the final message', async () => {
  const reply = await turn(project(), script('echo noise >&2; echo "got $(cat) in $PROOFRUN_STEP"'), {
    env: { PROOFRUN_STEP: 'api' },
  });
  expect(reply).toMatchObject({
    ending: { kind: 'finished' },
    message: 'got Do the step. in api',
    session: null,
    usage: { tokens: null, cost: null },
  });
  expect(reply.log).toContain('noise');
  expect(reply.log).toContain('got Do the step.');
});

test('an agent that never reads a large prompt still finishes', async () => {
  const reply = await turn(project(), script('echo ok'), { prompt: 'x'.repeat(2_000_000) });
  expect(reply).toMatchObject({ ending: { kind: 'finished' }, message: 'ok' });
});

test('a flood of output leaves a bounded message that keeps its end', async () => {
  const { message } = await turn(project(), script('seq 300000; echo "BLOCKED: no key"'));
  expect(message.length).toBeLessThanOrEqual(65_536);
  expect(message).toMatch(/300000\nBLOCKED: no key$/);
});

test.each([
  ['echo "401 Unauthorized, rate limit" >&2; exit 3', 'mine exited with code 3: 401 Unauthorized, rate limit'],
  ['kill -9 $$', 'mine was ended by SIGKILL.'],
])('`%s` is a crash, whatever it prints', async (text, detail) => {
  expect((await turn(project(), script(text))).ending).toEqual({ kind: 'crashed', detail });
});

test('a program that is gone is a crash that names it', async () => {
  const { ending } = await turn(project(), { ...script(''), command: ['/no/such/agent'] });
  expect(ending).toEqual({ kind: 'crashed', detail: expect.stringMatching(/^mine could not start.*no\/such\/agent/) });
});

test.each([
  ['stall', { stallMs: 200 }],
  ['deadline', { deadlineMs: 200 }],
])('a hang ends as a %s with a postmortem', async (kind, clocks) => {
  const { ending } = await turn(project(), script('exec tail -f /dev/null'), clocks);
  expect(ending).toMatchObject({ kind, postmortem: expect.stringContaining('tail') });
});
