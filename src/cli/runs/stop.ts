import { Refusal } from '../../text/refusal.ts';
import { print, printJson } from '../output.ts';
import { openRun } from '../results/open-run.ts';
import { reportsOf } from '../results/reader.ts';

/** Returns once the run has ended and its work is saved. */
export async function stopRun(typed: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const opened = openRun(typed);
  const live = opened.record.runs.unended();
  const run =
    typed === undefined ? (live.findLast(({ kind }) => kind === 'run') ?? live.at(-1) ?? opened.run) : opened.run;
  if (run.ending !== null)
    throw new Refusal(`run ${run.id} is not running`, { hint: '`proofrun status` shows how it ended.' });

  process.kill(run.owner.pid, 'SIGTERM');
  for await (const report of reportsOf({ ...opened, run })) {
    if (report.outcome === 'running') continue;
    if (json) printJson(report);
    else
      print(
        `Run ${run.id} has stopped.${run.kind === 'run' ? ' Its work is kept, and `proofrun resume` goes on.' : ''}`,
      );
  }
}
