import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunRecord } from '../record/record.ts';
import { deriveReport } from '../report/derive.ts';
import type { Report } from '../report/document.ts';
import { parseReport } from '../report/parse.ts';

/** What `--failed` takes from the report before it. A pass is only a lead: the ledger decides whether it still holds. */
export interface Previous extends Pick<Report, 'run' | 'banner' | 'scope'> {
  gates: Set<string>;
  passed: Set<string>;
}

/** The report in `reportDir`, or else that of the last `check`. */
export function previousReport(record: RunRecord, reportDir: string | undefined): Previous | undefined {
  const report = savedIn(reportDir) ?? recorded(record);
  if (!report) return undefined;
  const ids = (steps: Report['steps']) => new Set(steps.map(({ id }) => id));
  const { run, banner, scope, steps } = report;
  return { run, banner, scope, gates: ids(steps), passed: ids(steps.filter(({ status }) => status === 'passed')) };
}

function savedIn(dir: string | undefined): Report | undefined {
  const file = dir && join(dir, 'report.json');
  const report = file && existsSync(file) ? parseReport(new TextDecoder().decode(readFileSync(file)), file) : undefined;
  return report?.kind === 'check' && report.steps.length > 0 ? report : undefined;
}

function recorded(record: RunRecord): Report | undefined {
  for (const { id } of record.runs.list({ kind: 'check', limit: 20 })) {
    const report = deriveReport(record, id);
    if (report.steps.length > 0) return report;
  }
  return undefined;
}
