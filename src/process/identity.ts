import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isRunning, processInfo } from './table.ts';

/** Names one process for good: a pid alone is given out again, and so is a start time after a reboot. */
export interface ProcessId {
  pid: number;
  started: string;
  boot: string;
}

let self: ProcessId | undefined;

export function currentProcess(): ProcessId {
  self ??= { pid: process.pid, started: processInfo(process.pid)?.started ?? '', boot: bootId() };
  return self;
}

export function isAlive(id: ProcessId): boolean {
  if (id.boot !== currentProcess().boot) return false;
  const info = processInfo(id.pid);
  return info !== undefined && info.started === id.started && isRunning(info);
}

function bootId(): string {
  if (process.platform === 'linux') return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  return execFileSync('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid'], { encoding: 'utf8' }).trim();
}
