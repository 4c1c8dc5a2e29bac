// What the commands that only read have in common.
import { setTimeout as sleep } from 'node:timers/promises';
import { markAbandoned } from '../../engine/open-record.ts';
import { deriveReport } from '../../report/derive.ts';
import type { Report } from '../../report/document.ts';
import { Refusal } from '../../text/refusal.ts';
import { printError } from '../output.ts';
import type { OpenRun } from './open-run.ts';

const POLL_MS = 150;

/** The report as it is now, and again and again until the run is over. SQLite cannot tell another process of a write. */
export async function* reportsOf({ record, run }: OpenRun): AsyncGenerator<Report> {
  for (;;) {
    const report = deriveReport(record, run.id);
    yield report;
    if (report.outcome !== 'running') return;
    await sleep(POLL_MS);
    markAbandoned(record);
    if (!record.runs.get(run.id)) throw new Refusal(`run ${run.id} has been removed`, { exit: 1 });
  }
}

/** A run goes on when its output is lost, but output is all that a reader is for. */
export function endWithStdout(): void {
  process.stdout.once('error', (error: NodeJS.ErrnoException) =>
    process.exit(error.code === 'EPIPE' ? undefined : printError(error, false)),
  );
}
