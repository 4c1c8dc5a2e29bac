import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import * as v from 'valibot';
import { Refusal, type RefusalDetails } from '../text/refusal.ts';
import type { Tool } from './server.ts';

const about = <Schema extends v.GenericSchema>(description: string, schema: Schema) =>
  v.optional(v.pipe(schema, v.description(description)));

const checkInput = v.strictObject({
  gates: about('Only these gates, with what they come after.', v.array(v.string())),
  tier: about('Only this tier and those before it.', v.string()),
  failed: about('Only what did not pass last time.', v.boolean()),
});

const verifyInput = v.strictObject({
  base: about('The commit to measure the change against.', v.string()),
  accept: about('Commands that must pass, besides the gates.', v.array(v.string())),
});

export const checkingTools: Tool[] = [
  {
    name: 'check',
    description: 'Run the repository\'s gates on the working tree. Only the `outcome` "passed" is a pass.',
    input: checkInput,
    perform: ({ gates = [], tier, failed }: v.InferOutput<typeof checkInput>, signal) =>
      reportOf('check', [...valued('tier', tier), ...(failed ? ['--failed'] : []), '--', ...gates], signal),
  },
  {
    name: 'verify',
    description:
      "Judge the working tree's change on clean copies: do the checks pass, would they fail without it, and were tests weakened?",
    input: verifyInput,
    perform: ({ base, accept }: v.InferOutput<typeof verifyInput>, signal) =>
      reportOf('verify', [...valued('base', base), ...valued('accept', accept)], signal),
  },
];

/** Joined to its option, so that no value is taken for an option itself. */
function valued(option: string, values: string | string[] = []): string[] {
  return [values].flat().map((value) => `--${option}=${value}`);
}

/** In a process of its own, since a run takes over signals and stdout. A cancelled call stops it. */
async function reportOf(command: string, args: string[], signal: AbortSignal): Promise<unknown> {
  const child = spawn(process.execPath, [process.argv[1]!, command, '--json', ...args], {
    stdio: ['ignore', 'pipe', 'pipe'],
    signal,
  }).on('error', () => {});
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  if (!stdout) throw new Refusal(`${command} left no report: ${stderr.slice(-1000)}`);
  const document = JSON.parse(stdout) as { error?: { message: string } & RefusalDetails };
  if (document.error) throw new Refusal(document.error.message, document.error);
  return document;
}
