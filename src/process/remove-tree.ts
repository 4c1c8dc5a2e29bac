import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { systemPath } from './paths.ts';

/** Removes a folder that commands have written to. Go, and some tests, leave folders that even their owner cannot change. */
export function removeTree(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    execFileSync('chmod', ['-R', 'u+rwX', folder], { env: { PATH: systemPath() }, stdio: 'pipe' });
    rmSync(folder, { recursive: true, force: true });
  }
}
