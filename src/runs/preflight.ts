import { suitesOf, type Suite } from '../proof/suite.ts';
import { isGreen, type Tried } from '../proof/trials.ts';
import { describeFailure, names } from '../proof/verdict.ts';
import { abridge, Refusal } from '../text/refusal.ts';
import { checkoutState } from '../git/checkout.ts';
import type { Shift } from './shift.ts';

const OCCASION = { step: '@preflight', attempt: 1 };
const NO_NETWORK =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|connection refused|could not (resolve|connect)|name resolution|network is unreachable/i;

/** Tries `[setup]` and the gates on the starting tree, so that no money is spent where nothing could ever pass. */
export async function preflight(shift: Shift): Promise<void> {
  const { run, spec, gates, trials, branch } = shift;
  if (gates.length === 0 && !spec.ground.setup) return;
  // With no gate, a check that does nothing still makes the workspace.
  const suites: Suite[] = suitesOf(gates, gates.length > 0 ? [] : [['true']], spec.config);
  run.note(gates.length > 0 ? 'Trying the gates before the first turn.' : 'Trying [setup] before the first turn.');
  const tried = await trials.all(OCCASION, suites, { commit: branch.tip, on: 'before' });
  const red = tried.filter((result) => !isGreen(result));
  if (red.length === 0) return;

  const refuse = async (problem: string, failures: Tried[], ...advice: string[]): Promise<never> => {
    const output = failures
      .filter(({ notRun }) => notRun !== 'after')
      .slice(0, 3)
      .map(describeFailure);
    const causes = await likelyCauses(shift, failures);
    const summary = [`${problem}, so no agent was started.`, ...causes, ...advice].join('\n');
    throw new Refusal([summary, ...output].join('\n\n'));
  };
  const setup = red.find(({ notRun }) => notRun === 'setup');
  if (setup) await refuse('[setup] fails on a clean copy of HEAD', [setup]);
  if (!spec.startRed) {
    const anyway = 'If the plan is meant to mend that, pass --start-red.';
    const unstartable = red.filter(({ status }) => status === 'cannot-start');
    if (unstartable.length > 0)
      await refuse(`${names(unstartable)} cannot start on a clean copy of HEAD`, unstartable, anyway);
    if (red.length === tried.length) await refuse('Every gate is red on a clean copy of HEAD', red, anyway);
  }
  run.banner(`Red before the run began: ${names(red)}.`);
  for (const cause of await likelyCauses(shift, red)) run.note(cause);
}

/** Why something that works in the user's checkout might not in a workspace. */
async function likelyCauses({ spec, objects }: Shift, failures: Tried[]): Promise<string[]> {
  const { setup, copy, policy } = spec.ground;
  const { ignored } = await checkoutState(objects);
  const installed = ignored.filter((path) => /(^|\/)(node_modules|\.?venv|vendor)$/.test(path));
  const secrets = ignored.filter((path) => /(^|\/)\.env[^/]*$/.test(path) && !copy.includes(path));
  const offline = failures.filter(
    ({ check, output = '', notRun }) => !notRun && check.network === 'none' && NO_NETWORK.test(output),
  );
  const unprepared = !setup && (installed.length > 0 || failures.some(({ status }) => status === 'cannot-start'));
  return [
    unprepared &&
      'Likely cause: there is no [setup], and a workspace starts with committed files only. Add one, such as run = "npm ci".',
    secrets.length > 0 &&
      `Likely cause: ${abridge(secrets)} is ignored, and so reaches a workspace only through \`copy\` under [setup].`,
    policy.sandbox &&
      offline.length > 0 &&
      `Likely cause: checks have a network of their own. If ${names(offline)} needs a database or service, give it network = "host".`,
  ].filter((cause) => cause !== false);
}
