import type { Observer } from '../../engine/observer.ts';
import type { Paint } from '../../report/columns.ts';
import { allSteps, standstill } from '../../report/digest.ts';
import type { StepReport } from '../../report/document.ts';
import { badge } from '../../report/terminal.ts';
import { dollars, howToDecide, isPass, remarks, timeOf } from '../../report/words.ts';
import { oneLine, printable } from '../../text/format.ts';
import type { Decisions } from './decisions.ts';
import type { Outlet } from './outlet.ts';

/** One line for each change of status, phase or attempt: for logs, pipes and terminals that cannot redraw. */
export function plainProgress(out: Outlet, decisions: Decisions | undefined): Observer {
  const steps = new Map<string, StepReport>();
  const asked = new Set<string>();
  let anyHeld = false;
  let lastStandstill: string | undefined;
  let wrote = false;

  function line(text: string) {
    out.write(`${text}\n`);
    wrote = true;
  }

  function tellQuestions() {
    for (const decision of decisions?.pending() ?? []) {
      if (!asked.has(decision.id))
        line(`${oneLine(`? ${decision.step}: ${decision.question}`)} ${howToDecide(decision)}`);
      asked.add(decision.id);
    }
  }

  /** Only a held step keeps a run open with nothing to do. Any other standstill is told by the summary. */
  function tellStandstill() {
    const stuck = anyHeld ? standstill([...steps.values()]) : undefined;
    if (stuck && stuck !== lastStandstill) line(stuck);
    lastStandstill = stuck ?? lastStandstill;
  }

  return {
    begin(report) {
      for (const step of allSteps(report)) steps.set(step.id, step);
      anyHeld = report.steps.some((step) => step.status === 'held');
      tellQuestions();
      tellStandstill();
    },
    step(step) {
      const before = steps.get(step.id);
      steps.set(step.id, step);
      // A reused result is no progress, and the summary has its row.
      if (step.cached && isPass(step)) return;
      if (before ? stage(before) === stage(step) : step.status === 'pending') return;
      line(`${changeLine(step, out.paint)}  ${whyOf(step)}`.trimEnd());
      anyHeld ||= step.status === 'held';
      if (step.status === 'held' || step.status === 'unverified') tellQuestions();
      if (step.status !== 'running' && step.status !== 'unreachable') tellStandstill();
    },
    note: (text) => line(printable(text)),
    end() {
      if (wrote) line('');
    },
  };
}

function stage({ status, reason, attempts, activity }: StepReport): string {
  return (status === 'running' ? [status, attempts, activity?.phase] : [status, reason]).join();
}

export function changeLine(step: StepReport, paint: Paint): string {
  const running = step.status === 'running';
  const facts = running
    ? [
        step.activity?.phase,
        step.agent,
        step.attempts > 1 && `attempt ${step.attempts}`,
        step.host && `on ${step.host}`,
      ]
    : [step.ms > 0 && timeOf(step), dollars(step.cost), ...remarks(step)];
  return [
    badge(step.status, 'running', paint) + ' '.repeat('unreachable'.length - step.status.length),
    oneLine(step.id),
    facts.some(Boolean) && paint('dim', oneLine(facts.filter(Boolean).join(', '))),
  ]
    .filter(Boolean)
    .join('  ');
}

/** Why a step waits or did not pass. A pass needs no words. */
export function whyOf(step: StepReport): string {
  if (step.status === 'running') return oneLine((step.activity?.phase === 'waiting' && step.activity.action) || '');
  return isPass(step) ? '' : oneLine(step.detail ?? '');
}
