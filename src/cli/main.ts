import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { auditCommands } from './commands/audit.ts';
import { gateCommands } from './commands/gates.ts';
import { initCommands } from './commands/init.ts';
import { planCommands } from './commands/plan.ts';
import { reportCommands } from './commands/reports.ts';
import { printError } from './output.ts';

const program = new Command('proofrun')
  .description("Runs a repository's checks and plans, and believes only what it ran itself.")
  .version(version)
  .exitOverride();

for (const register of [initCommands, gateCommands, planCommands, reportCommands, auditCommands]) register(program);

// A closed pipe (`proofrun status | head`) or terminal must not end a run that is still working.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

program.parseAsync().catch((error: unknown) => {
  // Commander has already printed its own errors.
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = printError(error, process.argv.includes('--json'));
});
