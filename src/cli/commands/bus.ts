import type { Command } from 'commander';

export function busCommands(_program: Command): void {}
