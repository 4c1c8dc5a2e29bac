import type { Command } from 'commander';

export function planCommands(_program: Command): void {}
