import type { Command } from 'commander';

export function pruneCommands(_program: Command): void {}
