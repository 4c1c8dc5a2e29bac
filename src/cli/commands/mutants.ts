import type { Command } from 'commander';

export function mutantCommands(_program: Command): void {}
