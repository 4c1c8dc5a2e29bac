import { once } from 'node:events';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { text } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';
import { writeFiles } from '../test/support/project.js';
import { PROGRAMS } from './programs.js';

if (!process.env.PROOFRUN_PINNED_AGENTS || Object.keys(networkInterfaces()).some((name) => name !== 'lo')) {
  throw new Error('These tests start real agents, so they run only through `npm run test:agents`.');
}

export const AGENTS = Object.keys(PROGRAMS);

// The answers that a script is made of. Each one that succeeds costs 1,000 tokens in and 50 out.
export const say = (content) => ({ content });
export const shell = (command) => ({ command });
/** A call to a tool of the MCP server named `proofrun`. */
export const mcp = (tool, input = {}) => ({ tool, input });
/** An HTTP error. It is the answer to every later request too, until the next `script`. */
export const refuse = (status, error, headers = {}) => ({ status, error, headers });
/** The refusal that this agent's provider gives when a quota is used up until `resetAt`, in epoch milliseconds. */
export const usageLimit = (agent, resetAt) => refuse(429, ...PROGRAMS[agent].usageLimit(Math.round(resetAt / 1000)));

/**
 * Points one real agent at a scripted model, by adding to the `env` and the `home` of a `project()`.
 * `script(...answers)` sets what the model says next. An answer may be a function, async or not, of the
 * request's body. `requests` holds the bodies so far, as text.
 */
export async function mockModel(project, agent) {
  const program = PROGRAMS[agent];
  const requests = [];
  let answers = [];

  async function next(body) {
    requests.push(body);
    const planned = answers.shift() ?? refuse(400, { message: 'The script has no answer left.' });
    const answer = typeof planned === 'function' ? await planned(body) : planned;
    if (answer.status) answers = [answer];
    return answer;
  }

  const mock = new LLMock({ port: 0 });
  await mock.start();
  let served = 0;

  // aimock speaks each provider's format. This front adds what it lacks: error headers and codex's namespaces.
  async function serve(request, response) {
    const body = await text(request);
    if (request.method !== 'POST') return response.writeHead(404).end();
    // Side calls, such as one for a title, offer no tools and must not use up the script.
    const answer = JSON.parse(body).tools?.length ? await next(body) : say('{}');
    if (answer.status) {
      response.writeHead(answer.status, { 'content-type': 'application/json', ...answer.headers });
      return response.end(JSON.stringify({ type: 'error', error: answer.error }));
    }
    const context = `answer-${served++}`;
    mock.on({ context }, { ...fixture(program, answer), usage: program.usage });
    const headers = { 'content-type': 'application/json', 'x-aimock-context': context };
    const reply = await fetch(mock.url + request.url, { method: 'POST', headers, body });
    let stream = await reply.text();
    if (answer.tool && program.namespace) {
      stream = stream.replaceAll('"type":"function_call"', `$&,"namespace":"${program.namespace}"`);
    }
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') }).end(stream);
  }
  // An agent that is being ended drops its requests half-way.
  const front = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  await once(front.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    front.close().closeAllConnections();
    await mock.stop();
  });

  const url = `http://127.0.0.1:${front.address().port}`;
  Object.assign(project.env, program.env(url));
  writeFiles(project.home, program.home(url));
  return { requests, script: (...planned) => void (answers = planned) };
}

function fixture(program, { content, command, tool, input }) {
  if (content !== undefined) return { content };
  const [name, args] = tool ? [program.mcp(tool)] : program.shell(command);
  return { toolCalls: [{ name, arguments: JSON.stringify({ ...args, ...input }) }] };
}
