import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { withShortPath } from '../../src/bus/wire.ts';
import { planProject } from '../support/plan.js';
import { puppets } from '../support/puppet.js';

export const TESTER = '[bus]\ntester = true';
export const NO_SANDBOX = '# no sandbox';

/** A project whose agent is a puppet. `next(step)` gives a turn, whose `cli(words)` runs proofrun as that agent. */
export async function steered(options) {
  const stage = await puppets();
  const repo = planProject({ command: stage.argv(), writable: [stage.dir], ...options });
  async function next(step) {
    const turn = await stage.next(step);
    const cli = async (words, before = '') => withJson(await turn.sh(`${before} "$PROOFRUN_CLI" ${words} --json`));
    return { ...turn, cli };
  }
  return { ...withVerbs(repo), stage, next };
}

/** A project with a scripted agent. */
export function scripted(options) {
  return withVerbs(planProject(options));
}

function withVerbs(repo) {
  const ask = (...args) => repo.run([...args, '--json']);
  return {
    ...repo,
    ask,
    decisions: async () => (await ask('inbox')).json.decisions,
    trail: async (kind) => (await ask('trail')).json.entries.filter((entry) => !kind || entry.kind === kind),
  };
}

function withJson(result) {
  return { ...result, json: JSON.parse(result.stdout || 'null') };
}

/** A command's ending as `3 forbidden`, or `0`. */
export function verdict({ code, json }) {
  return [code, json?.error?.code].filter((part) => part !== undefined).join(' ');
}

export const peoplesSocket = (turn) => turn.env.PROOFRUN_BUS.replace(/agents\/sock$/, 'people/sock');

/** A bare connection to a broker. `hear()` gives its next line, or undefined once it has hung up. */
export async function dial(address) {
  const socket = await withShortPath(address, async (path) => {
    const opening = connect(path);
    await once(opening, 'connect');
    return opening.on('error', () => {});
  });
  onTestFinished(() => socket.destroy());
  const lines = createInterface({ input: socket }).on('error', () => {});
  const incoming = lines[Symbol.asyncIterator]();
  return {
    socket,
    say: (value) => socket.write(`${typeof value === 'string' ? value : JSON.stringify(value)}\n`),
    async hear() {
      const { value } = await incoming.next();
      return value && JSON.parse(value);
    },
  };
}

export async function request(address, value) {
  const line = await dial(address);
  line.say(value);
  return line.hear();
}

export function asAgent(turn, verb, args) {
  const as = { kind: 'agent', capability: turn.env.PROOFRUN_CAPABILITY };
  return request(turn.env.PROOFRUN_BUS, { as, verb, args });
}
