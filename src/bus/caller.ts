import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { processInfo, type ProcessInfo } from '../process/table.ts';

export interface Particulars {
  uid: number;
  /** As text to search. */
  environment: string;
  carries: (variable: string) => boolean;
}

/** Reads this one process, and no other. Undefined if it cannot be read. */
export function particularsOf(pid: number): Particulars | undefined {
  try {
    if (process.platform === 'linux') {
      return particulars(statSync(`/proc/${pid}`).uid, readFileSync(`/proc/${pid}/environ`, 'utf8'), '\0');
    }
    const row = execFileSync('/bin/ps', ['-wwE', '-o', 'uid=,command=', '-p', String(pid)], { encoding: 'utf8' });
    return particulars(Number.parseInt(row, 10), row, ' ');
  } catch {
    return undefined;
  }
}

function particulars(uid: number, environment: string, separator: string): Particulars {
  return { uid, environment, carries: (variable) => (separator + environment).includes(`${separator}${variable}=`) };
}

/** From the parent upward. */
export function ancestorsOf(pid: number): ProcessInfo[] {
  const line: ProcessInfo[] = [];
  for (let info = processInfo(pid); info && info.parent > 0 && (info = processInfo(info.parent));) line.push(info);
  return line;
}
