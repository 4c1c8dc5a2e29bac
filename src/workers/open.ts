import type { Objects } from '../git/objects.ts';
import type { Worker } from './job.ts';
import { LocalWorker } from './local.ts';

/** The worker for a run whose loop is `width` wide. */
export function openWorker(objects: Objects, width: number): Promise<Worker> {
  // Two at least, so that the trees before and after a change can be tried side by side.
  return Promise.resolve(new LocalWorker(objects, Math.max(2, width)));
}
