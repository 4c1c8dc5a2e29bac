import type { Command } from 'commander';

export function boardCommands(_program: Command): void {}
