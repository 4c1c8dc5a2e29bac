import { isAlive } from '../process/identity.ts';
import { RunRecord } from '../record/record.ts';
import type { RunRow } from '../record/runs.ts';
import { deriveReport } from '../report/derive.ts';
import { reportFolder, writeReportFiles } from '../report/files.ts';

/** Every command opens the record this way, so none shows a dead run as running. */
export function openRecord(repo: { gitDir: string }): RunRecord {
  const record = new RunRecord(repo.gitDir);
  markAbandoned(record);
  return record;
}

/** Call it again when following a run for a while: its supervisor may die meanwhile. */
export function markAbandoned(record: RunRecord): void {
  for (const run of record.runs.unended()) {
    if (isAlive(run.owner)) continue;
    const at = lastSignOfLife(record, run);
    const marked = record.store.transaction(() => {
      const caveat = `The run did not finish: its process (pid ${run.owner.pid}) was killed, or the machine went down.`;
      if (!record.runs.end(run.id, run.owner, 'abandoned', caveat, at)) return false;
      record.steps.interrupt(run.id, at);
      return true;
    });
    if (!marked || record.runs.lostReportDir(run)) continue;
    try {
      writeReportFiles(reportFolder(record, run), deriveReport(record, run.id));
    } catch {
      // The files that are there already say that the run had not finished, and this command is about something else.
    }
  }
}

function lastSignOfLife(record: RunRecord, run: RunRow): number {
  const sql = `SELECT max(at) AS at FROM (SELECT at FROM phases WHERE run = ? UNION ALL SELECT at FROM results WHERE run = ?)`;
  return record.store.get<{ at: number | null }>(sql, run.id, run.id)?.at ?? run.startedAt;
}
