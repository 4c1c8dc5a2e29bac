import { openRecord } from '../../engine/open-record.ts';
import { findRepo } from '../../git/repo.ts';
import { align, clip, widthOf } from '../../report/columns.ts';
import { deriveReport } from '../../report/derive.ts';
import type { Report } from '../../report/document.ts';
import { COLOURS } from '../../report/terminal.ts';
import { dollars, verdict } from '../../report/words.ts';
import { formatDuration, oneLine } from '../../text/format.ts';
import { print, printJson } from '../output.ts';
import { outlet } from '../view/outlet.ts';
import { endWithStdout } from './reader.ts';

export interface RunsOptions {
  json?: boolean;
  limit: number;
  all?: boolean;
}

export function listRuns({ json, limit, all }: RunsOptions): void {
  endWithStdout();
  const record = openRecord(findRepo());
  const runs = record.runs.list(all ? {} : { limit }).map(({ id }) => withoutSteps(deriveReport(record, id)));
  const total = record.runs.count();
  if (json) return printJson({ total, runs });
  if (total === 0) return print('This repository has no runs yet.');

  const out = outlet(process.stdout);
  const lines = align(
    runs.map((run) => [
      run.run,
      out.paint(COLOURS[run.outcome], run.outcome),
      ago(Date.now() - Date.parse(run.startedAt)),
      formatDuration(run.ms),
      dollars(run.cost),
    ]),
    [2, 3, 4],
  );
  for (const [index, { kind, title, scope, summary }] of runs.entries()) {
    const what = kind === 'run' || title.startsWith(kind) ? title : `${kind} ${title}`;
    const about = oneLine(`${what}${scope === null ? '' : ` (${scope})`}: ${summary}`);
    const start = `${lines[index]}  `;
    out.write(`${start}${clip(about, out.columns - widthOf(start))}\n`);
  }
  if (runs.length < total) print(`These are the newest ${runs.length} of ${total} runs. --all lists every one.`);
}

function withoutSteps(report: Report) {
  const { steps: _steps, closing: _closing, version: _version, ...rest } = report;
  return { ...rest, summary: verdict(report) };
}

function ago(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}
