import { existsSync, readdirSync, statSync } from 'node:fs';
import { runFolder, slug, type RunRecord } from '../record/record.ts';
import type { ResultRow } from '../record/results.ts';
import type { TurnRow } from '../record/turns.ts';
import { dollars, ending } from './words.ts';
import { formatDuration } from '../text/format.ts';

/** One thing that ran for a step, and where its output is. */
export interface LogEntry {
  /** `output` is a log with no result: a workspace's setup, or a check that still runs or was cut short. */
  kind: 'turn' | 'review' | 'check' | 'output';
  attempt: number | null;
  /** The agent, the gate or the log. */
  name: string;
  command: string | null;
  ending: string | null;
  /** The file exists only if something was printed, and until its run is pruned. */
  file: string | null;
  /** What the record itself kept of the output, for when there is no file. */
  kept: string;
  postmortem: string | null;
}

/** In the order that they happened. */
export function logEntries(record: RunRecord, run: string, step: string): LogEntry[] {
  // Listed first, so that a command which ends meanwhile is found as a result.
  const folder = record.path(runFolder(run));
  const prefix = `${slug(step)}.`;
  const names = existsSync(folder) ? readdirSync(folder) : [];

  const recorded = [
    ...record.turns.of(run, step).map((turn) => ({ at: turn.startedAt, entry: turnEntry(record, turn) })),
    ...record.results.of(run, step).map((result) => ({ at: result.at, entry: checkEntry(record, result) })),
  ];
  const known = new Set(recorded.map(({ entry }) => entry.file));
  const loose = names
    .filter((name) => name.startsWith(prefix) && name.endsWith('.log') && !known.has(`${folder}/${name}`))
    .map((name) => ({
      at: statSync(`${folder}/${name}`).mtimeMs,
      entry: outputEntry(`${folder}/${name}`, name.slice(prefix.length)),
    }));

  // A check that ends in the very millisecond that a turn starts came before it.
  return [...recorded, ...loose]
    .sort((a, b) => a.at - b.at || Number(b.entry.kind === 'check') - Number(a.entry.kind === 'check'))
    .map(({ entry }) => entry);
}

function outputEntry(file: string, name: string): LogEntry {
  return { kind: 'output', attempt: null, name, command: null, ending: null, file, kept: '', postmortem: null };
}

function turnEntry(record: RunRecord, turn: TurnRow): LogEntry {
  const end = turn.ending;
  const how = end && [
    `${end.kind} after ${formatDuration((turn.endedAt ?? turn.startedAt) - turn.startedAt)}`,
    dollars(turn.cost),
    'detail' in end && end.detail,
  ];
  return {
    kind: turn.purpose === 'review' ? 'review' : 'turn',
    attempt: turn.attempt,
    name: turn.agent,
    command: null,
    ending: how && how.filter(Boolean).join(', '),
    file: record.path(turn.log),
    kept: turn.message ?? '',
    postmortem: end && 'postmortem' in end ? end.postmortem : null,
  };
}

function checkEntry(record: RunRecord, { attempt, cached, log, evidence }: ResultRow): LogEntry {
  return {
    kind: 'check',
    attempt,
    name: evidence.name,
    command: evidence.command,
    ending: ending(evidence) + (cached ? ', reused' : ''),
    file: log && record.path(log),
    kept: evidence.output ?? '',
    postmortem: evidence.postmortem ?? null,
  };
}
