import { constants } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { CAPABILITY_VARIABLE } from '../../bus/protocol.ts';
import { exitCode } from '../../engine/supervise.ts';
import { deriveReport } from '../../report/derive.ts';
import { allSteps } from '../../report/digest.ts';
import type { Report, StepReport } from '../../report/document.ts';
import { renderTerminal } from '../../report/terminal.ts';
import { printJson } from '../output.ts';
import { openView } from '../view/open.ts';
import { outlet } from '../view/outlet.ts';
import { openRun, type OpenRun } from './open-run.ts';
import { endWithStdout, reportsOf } from './reader.ts';

export interface StatusOptions {
  json?: boolean;
  watch?: boolean;
  tester?: boolean;
}

export async function showStatus(typed: string | undefined, options: StatusOptions): Promise<void> {
  endWithStdout();
  const report = await overTheBus(typed, options);
  if (report && !options.watch) return show(report, options);
  const opened = openRun(typed);
  return options.watch ? watch(opened, options) : show(deriveReport(opened.record, opened.run.id), options);
}

/** An agent cannot reach the record, and the tester has to prove itself. */
async function overTheBus(run: string | undefined, { tester }: StatusOptions): Promise<Report | undefined> {
  if (!tester && process.env[CAPABILITY_VARIABLE] === undefined) return undefined;
  const { busFor } = await import('../bus/connect.ts');
  return (await busFor('reader', { run, tester, prefer: 'newest' }))('status', {});
}

function show(report: Report, options: StatusOptions): void {
  if (options.json) return printJson(report);
  const out = outlet(process.stdout);
  // The summary of a check leaves out its run, which whoever has just started it knows.
  if (report.kind === 'check') out.write(`${out.paint('dim', `check, run ${report.run}`)}\n`);
  out.write(renderTerminal(report, out));
}

/** Tells the view what the supervisor tells its own, from the differences between one report and the next. */
async function watch(opened: OpenRun, { json }: StatusOptions): Promise<void> {
  // A watcher that is cut short has not seen the run pass.
  process.exitCode = 1;
  // Through `exit`, the view gets to erase its frame.
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  const view = await openView({ json });
  const first = deriveReport(opened.record, opened.run.id);
  // Steps that are under way begin as pending, so that plain output starts by naming them.
  const steps = first.steps.map((step): StepReport =>
    step.status === 'running' ? { ...step, status: 'pending' } : step,
  );
  const seen = new Map(steps.map((step) => [step.id, step]));
  let report = first;
  if (first.outcome === 'running') {
    view.begin({ ...first, steps, closing: null });
    for await (report of reportsOf(opened)) {
      for (const step of allSteps(report)) {
        if (!isDeepStrictEqual(step, seen.get(step.id))) view.step(step);
        seen.set(step.id, step);
      }
    }
  }
  view.end(report);
  process.exitCode = exitCode(report.outcome);
}
