import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { converse } from '../../src/agents/converse.ts';
import { createFootprint, footprint } from '../../src/agents/footprint.ts';
import { scratch } from '../support/project.js';

const HOUR = 3_600_000;

/** One turn in a `project()`. The reply comes with the `log` and the `progress` that the turn gave. */
export async function turn(project, agent, { sandboxed = false, env = {}, ...options } = {}) {
  const own = scratch();
  if (sandboxed) createFootprint(agent, project.env);
  const { writable, readOnly } = footprint(agent, project.env);
  const testEnded = new AbortController();
  onTestFinished(() => testEnded.abort());
  let log = '';
  const progress = [];
  const reply = await converse({
    agent,
    prompt: 'Do the step.',
    cwd: project.root,
    env: { ...project.env, XDG_CACHE_HOME: own, ...env },
    log: (text) => (log += text),
    onProgress: (event) => progress.push(event),
    signal: testEnded.signal,
    tag: randomUUID(),
    deadlineMs: HOUR,
    stallMs: HOUR,
    scratch: own,
    sandbox: sandboxed
      ? {
          writable: [project.root, own, ...writable],
          readable: [...readOnly, import.meta.dirname + '/../..', process.env.PROOFRUN_PINNED_AGENTS + '/..'],
          hidden: [],
          tmp: scratch(),
          network: 'host',
        }
      : undefined,
    ...options,
  });
  return { ...reply, log, progress };
}
