import { relative } from 'node:path';
import { logEntries } from '../../report/log-entries.ts';
import { isMachinery, isTestFile } from '../../conventions/paths.ts';
import type { Objects } from '../../git/objects.ts';
import type { RunRecord } from '../../record/record.ts';
import type { RunRow } from '../../record/runs.ts';
import type { StepRow } from '../../record/steps.ts';
import type { TurnRow } from '../../record/turns.ts';
import type { ChangedFile, Comparison, StepView, Turn } from '../model.ts';

export async function stepView(record: RunRecord, objects: Objects, run: RunRow, step: StepRow): Promise<StepView> {
  const entries = logEntries(record, run.id, step.id);
  const turns = record.turns.of(run.id, step.id);
  const results = record.results.of(run.id, step.id);

  const describe = ({ number, purpose, agent, prompt, log, start, candidate }: TurnRow): Turn => {
    const { ending = null, kept = '', postmortem = null } = entries.find(({ file }) => file === record.path(log)) ?? {};
    const change = purpose === 'work' && candidate ? { from: start, to: candidate } : null;
    return { number, purpose, agent, prompt, ending, message: kept, postmortem, log, change };
  };
  const numbers = [...new Set([...turns, ...results].map(({ attempt }) => attempt))].sort((a, b) => a - b);
  return {
    attempts: numbers.map((number) => ({
      number,
      turns: turns.filter(({ attempt }) => attempt === number).map(describe),
      trials: results
        .filter(({ attempt }) => attempt === number)
        .map(({ evidence, tree, cached, log }) => ({ evidence, tree, cached: cached === 1, log })),
    })),
    loose: entries.flatMap(({ kind, name, file }) =>
      kind === 'output' ? { name, log: relative(record.dir, file!) } : [],
    ),
    change: await wholeChange(objects, run, step, turns),
  };
}

async function wholeChange(objects: Objects, run: RunRow, { state }: StepRow, turns: TurnRow[]) {
  if (state.commit) return { from: `${state.commit}^`, to: state.commit };
  if (run.kind === 'verify') return run.base && state.tree ? { from: run.base, to: state.tree } : null;
  const to = turns.findLast(({ purpose, candidate }) => purpose === 'work' && candidate)?.candidate;
  if (!to) return null;
  // Later attempts take in what other steps landed meanwhile, which is no part of this one's work.
  const fork = await objects.git(['merge-base', `refs/heads/${run.branch}`, to], { allow: [1, 128] });
  return { from: fork || turns[0]!.start, to };
}

const READING_ORDER: ChangedFile['role'][] = ['changed test', 'check setup', 'new test', null];

/** What could have made a check pass falsely comes first. */
export async function changedFiles(objects: Objects, { from, to }: Comparison): Promise<ChangedFile[]> {
  const files = (await objects.changes(from, to)).map((change): ChangedFile => {
    const paths = [change.path, change.from ?? change.path];
    const role = change.kind === 'added' ? 'new test' : 'changed test';
    return { ...change, role: paths.some(isMachinery) ? 'check setup' : paths.some(isTestFile) ? role : null };
  });
  return files.sort((a, b) => READING_ORDER.indexOf(a.role) - READING_ORDER.indexOf(b.role));
}
