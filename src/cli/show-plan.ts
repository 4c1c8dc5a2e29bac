import { mermaid } from '../plan/mermaid.ts';
import type { PlanStep, PlanWarning } from '../plan/plan.ts';
import { loadPlan, shown, type LoadedPlan } from '../runs/load-plan.ts';
import { count } from '../text/format.ts';
import { abridge } from '../text/refusal.ts';
import { print, printJson, say } from './output.ts';

export interface PlanOptions {
  dialect?: string;
  format: 'text' | 'mermaid';
  json?: boolean;
}

export function showPlan(file: string, options: PlanOptions): void {
  const loaded = loadPlan(file, options);
  const { plan, documents } = loaded;
  if (options.json) {
    const { dialect, title, warnings, context } = plan;
    const steps = plan.steps.map((step) => ({ ...step, ticks: undefined }));
    printJson({ dialect, title, warnings, steps, context, documents: documents.map(({ path }) => path) });
    return;
  }
  print(options.format === 'mermaid' ? mermaid(plan) : overview(loaded));
  if (plan.warnings.length > 0) say(warningLines(plan.warnings).join('\n'));
}

/** One line for each thing that is wrong, however often it is. */
function warningLines(warnings: PlanWarning[]): string[] {
  const groups = new Map<string, { first: PlanWarning; others: string[] }>();
  for (const warning of warnings) {
    const key = `${warning.file} ${warning.message}`;
    const group = groups.get(key);
    if (group) group.others.push(String(warning.line));
    else groups.set(key, { first: warning, others: [] });
  }
  return Array.from(groups.values(), ({ first: { file, line, message }, others }) => {
    const also =
      others.length === 0 ? '' : ` (also on ${others.length === 1 ? 'line' : 'lines'} ${abridge(others, 50)})`;
    return `warning: ${shown(file)}:${line}: ${message}${also}`;
  });
}

function overview({ plan, documents }: LoadedPlan): string {
  const { title, dialect, steps } = plan;
  const done = steps.filter((step) => step.done).length;
  const unchecked = steps.filter((step) => step.kind === 'work' && !step.done && step.checks.length === 0).length;
  const heading = [title, `${dialect} plan, ${count(steps.length, 'step')}${done > 0 ? `, ${done} done` : ''}`];
  const closing = [
    documents.length > 0 && `Agents also get: ${documents.map(({ path }) => shown(path)).join(', ')}`,
    unchecked > 0 && `${count(unchecked, 'step')} with no check will be judged on the gates and on any --accept.`,
  ];
  return [heading, steps.flatMap(describe), closing]
    .map((lines) => lines.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

function describe(step: PlanStep): string[] {
  const tags = [
    step.done && 'done',
    step.kind !== 'work' && step.kind,
    step.approval && 'approval',
    step.testsFirst && 'tests-first',
  ];
  const rows = (label: string, values: (string | undefined)[]): string[] =>
    values.flatMap((value) =>
      value ? [`    ${label.padEnd(9)}${value.replaceAll('\n', `\n${' '.repeat(13)}`)}`] : [],
    );
  return [
    [step.id, step.title, ...tags.map((tag) => tag && `[${tag}]`)].filter(Boolean).join('  '),
    ...rows('after', [step.after.join(', ')]),
    ...rows('check', step.checks),
    ...rows('file', step.acceptFiles),
    ...rows(
      'left',
      step.left.map(({ command, reason }) => `${command}  (${reason})`),
    ),
    ...rows('modifies', [step.modifies.join(', ')]),
    ...rows('agent', [step.agent]),
    ...rows('role', [step.role]),
    ...rows('on', [step.on]),
  ];
}
