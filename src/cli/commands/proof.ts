import type { Command } from 'commander';
import { each, examples, wholeNumber } from '../arguments.ts';
import type { VerifyFlags } from '../proof/verify.ts';

export function proofCommands(program: Command): void {
  judging(program.command('verify'))
    .helpGroup('Checks:')
    .description("judge the working tree's change, committed or not")
    .option('--mutants', 'also take its hunks away one at a time, and list those that no check notices')
    .option(
      '-j, --jobs <count>',
      'how many checks may run at once (default: one for each core, at least 2)',
      wholeNumber,
    )
    .option('--report <dir>', 'keep report.json and report.md there')
    .option('--json', 'print the report as one JSON document')
    .addHelpText('after', examples('verify', 'verify --base HEAD --accept "npm test -- refund"', 'verify --mutants'))
    .action(async (flags: VerifyFlags) => (await import('../proof/verify.ts')).verifyWorkingTree(flags));
}

function judging(command: Command): Command {
  return command
    .option('--base <ref>', 'measure from where HEAD left this (default: the default branch)')
    .option('--accept <command>', 'a check that must pass, besides the gates; repeatable', each, [])
    .option('--tier <name>', 'only this tier, the tiers before it, and gates with no tier (default: every gate)')
    .option('--no-sandbox', 'let checks write anywhere');
}
