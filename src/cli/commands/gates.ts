import type { Command } from 'commander';

export function gateCommands(_program: Command): void {}
