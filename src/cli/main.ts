import { parseArgs } from 'node:util';
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import type { RunKind } from '../report/document.ts';
import { messageOf } from '../text/refusal.ts';
import { auditCommands } from './commands/audit.ts';
import { boardCommands } from './commands/board.ts';
import { busCommands } from './commands/bus.ts';
import { gateCommands } from './commands/gates.ts';
import { initCommands } from './commands/init.ts';
import { mutantCommands } from './commands/mutants.ts';
import { planCommands } from './commands/plan.ts';
import { proofCommands } from './commands/proof.ts';
import { pruneCommands } from './commands/prune.ts';
import { reportCommands } from './commands/reports.ts';
import { runCommands } from './commands/runs.ts';
import { workerCommands } from './commands/worker.ts';
import { printError, printJson, say } from './output.ts';

const COMMANDS = [
  [initCommands, gateCommands, planCommands, runCommands, reportCommands, boardCommands],
  [proofCommands, mutantCommands, auditCommands, busCommands, pruneCommands, workerCommands],
].flat();

const HELP_GROUPS = ['Checks:', 'Plans:', 'Results:', 'Steering:', 'Upkeep:'];

/** The commands that take `--report`. */
const KINDS: Record<string, RunKind> = {
  check: 'check',
  verify: 'verify',
  run: 'run',
  resume: 'run',
  mutants: 'mutants',
};

const program = new Command('proofrun')
  .description("Runs a repository's checks and plans, and believes only what it ran itself.")
  .version(version)
  .exitOverride();
for (const register of COMMANDS) register(program);
// The help lists the groups in the order of their first commands.
(program.commands as Command[]).sort((a, b) => HELP_GROUPS.indexOf(a.helpGroup()) - HELP_GROUPS.indexOf(b.helpGroup()));

// A closed pipe (`proofrun status | head`) or terminal must not end a run that is still working.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

program.parseAsync().catch(refuse);

async function refuse(error: unknown): Promise<void> {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  // Read apart from commander, which gives up at the first thing that it does not know.
  const options = { json: { type: 'boolean' }, report: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, strict: false });
  const message = messageOf(error).replace(/^error: /, '');
  if (error instanceof CommanderError) {
    if (values.json) printJson({ error: { message } });
    process.exitCode = 2;
  } else process.exitCode = printError(error, values.json === true);

  const kind = KINDS[positionals[0] ?? ''];
  if (!kind || typeof values.report !== 'string') return;
  try {
    (await import('../report/files.ts')).writeRefusalReport(values.report, kind, message);
  } catch (unwritten) {
    say(`error: the report could not be written to ${values.report}: ${messageOf(unwritten)}`);
  }
}
