import type { Command } from 'commander';

export function workerCommands(_program: Command): void {}
