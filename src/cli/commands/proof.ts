import type { Command } from 'commander';

export function proofCommands(_program: Command): void {}
