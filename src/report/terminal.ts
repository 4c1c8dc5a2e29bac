import { formatDuration, oneLine } from '../text/format.ts';
import { align, clip, widthOf, wrap, type Colour, type Paint } from './columns.ts';
import {
  allSteps,
  branchNews,
  excerpt,
  failuresOf,
  legend,
  needingPerson,
  nextCommands,
  spending,
  standstill,
} from './digest.ts';
import type { Fact } from './digest.ts';
import type { Evidence, Outcome, Report, Status, StepReport } from './document.ts';
import { matrices, type Matrix } from './matrix.ts';
import { asideOf, dollars, ending, explain, heading, MARKS, OUTCOMES } from './words.ts';
import { caveatOutput, preamble, statusWord, timeOf, verdict } from './words.ts';

/** How text can be shown where it is going. `columns` is infinite for a file or a pipe. */
export interface Look {
  paint: Paint;
  columns: number;
}

export const COLOURS: Record<Status | Outcome, Colour> = {
  proven: 'greenBright',
  passed: 'green',
  unverified: 'yellow',
  failed: 'red',
  unreachable: 'dim',
  held: 'magenta',
  pending: 'dim',
  running: 'cyan',
  skipped: 'dim',
  interrupted: 'yellow',
  'needs-person': 'magenta',
  stopped: 'yellow',
  abandoned: 'red',
};

const MOST_LINES = 100;

/** A terminal is read from the bottom, so the outcome and the next commands come last. */
export function renderTerminal(report: Report, look: Look): string {
  const { paint } = look;
  // People run `check` all day and want only its rows.
  const brief = report.kind === 'check';
  const section = (title: string, lines: string[]) =>
    brief || lines.length === 0 ? lines : [paint('bold', title), ...indent(lines)];
  const facts = (list: Fact[]) =>
    align(list.map(({ label, text }) => [paint('dim', label), text])).map((line) => line.trimEnd());
  const inner = { paint, columns: look.columns - (brief ? 0 : 2) };
  const tables = [
    stepTable(report, inner),
    ...matrices(report.steps).map((matrix) => matrixTable(matrix, report, paint)),
    legend(report).flatMap(({ label, text }) =>
      wrap(`${label}: ${text}`, inner.columns).map((line) => paint('dim', line)),
    ),
  ];
  const blocks = [
    [
      ...(brief ? [] : [`${paint('bold', heading(report))}  ${paint('dim', `run ${oneLine(report.run)}`)}`]),
      ...preambleLines(report, look),
    ],
    section('Needs you', spaced(needingPerson(report).map((step) => need(step, inner)))),
    section('Results', spaced(tables)),
    brief ? [] : section('Time and money', facts(spending(report))),
    [
      ...labelled(
        OUTCOMES[report.outcome],
        COLOURS[report.outcome],
        `${verdict(report)} (${formatDuration(report.ms)})`,
        look,
      ),
      ...[standstill(report.steps), branchNews(report)].flatMap((line) => wrap(line ?? '', look.columns)),
      ...indent(facts(nextCommands(report))),
    ],
  ];
  return `${spaced(blocks).join('\n')}\n`;
}

function preambleLines(report: Report, look: Look): string[] {
  const colours = { Caveat: 'red', Note: 'yellow', Scope: 'cyan' } as const;
  const output = caveatOutput(report).map((line) => `  ${look.paint('dim', '│')} ${line}`.trimEnd());
  return preamble(report).flatMap(({ label, text }) => [
    ...labelled(label, colours[label], text, look),
    ...(label === 'Caveat' ? output : []),
  ]);
}

function labelled(label: string, colour: Colour, text: string, { paint, columns }: Look): string[] {
  const [first = '', ...rest] = wrap(text, columns - label.length - 2);
  return [
    `${paint('bold', paint(colour, `${label}:`))} ${first}`,
    ...rest.map((line) => ' '.repeat(label.length + 2) + line),
  ];
}

export function badge(status: Status, outcome: Outcome, paint: Paint): string {
  return paint(COLOURS[status], `${MARKS[status]} ${statusWord(status, outcome)}`);
}

function need(step: StepReport, { paint, columns }: Look): string[] {
  const failures = failuresOf(step);
  const sentences = [
    // The command and its exit status say more than "a check failed".
    step.detail || failures.length === 0 || step.reason !== 'check' ? explain(step) : '',
    step.why ? `Why it matters: ${step.why}` : '',
    step.ref && !step.commit ? `Its work is kept at ${step.ref}` : '',
    step.testDiff ? 'Read its changes to the tests and checks:' : '',
  ];
  return [
    `${badge(step.status, 'running', paint)}  ${paint('bold', oneLine(step.id))}`,
    ...indent([
      ...sentences.flatMap((sentence) => wrap(oneLine(sentence), columns - 2)),
      ...(step.testDiff ? diff(step.testDiff, paint) : []),
      ...failures.flatMap((check) => failure(check, paint, MOST_LINES)),
    ]),
  ];
}

/** A command, how it ended, and what it printed. The gutter keeps its output from passing for ours. */
export function failure(check: Evidence, paint: Paint, most: number): string[] {
  const printed = [check.output, check.postmortem].flatMap((text) => (text?.trim() ? excerpt(text, 'last', most) : []));
  return [
    `${paint('dim', '$')} ${oneLine(check.command)}  ${paint('red', `(${ending(check)})`)}`,
    ...printed.map((line) => `${paint('dim', '│')} ${line}`),
  ];
}

export function diff(patch: string, paint: Paint): string[] {
  const colours: Record<string, Colour> = { '+': 'green', '-': 'red', '@': 'cyan' };
  return excerpt(patch, 'first', MOST_LINES).map(
    (line) => `${paint('dim', '│')} ${paint(colours[line.charAt(0)] ?? 'dim', line)}`,
  );
}

function stepTable(report: Report, { paint, columns }: Look): string[] {
  const steps = allSteps(report).filter((step) => !step.matrix);
  const now = Date.parse(report.startedAt) + report.ms;
  const rows = steps.map((step) => [
    badge(step.status, report.outcome, paint),
    oneLine(step.id),
    step.status === 'running' && step.startedAt
      ? formatDuration(Math.max(0, now - Date.parse(step.startedAt)))
      : timeOf(step),
    dollars(step.cost),
    oneLine(step.agent ?? ''),
  ]);
  return align(rows, [2, 3]).flatMap((start, index) => {
    const step = steps[index]!;
    const aside = asideOf(step);
    // The title gives way when the line is full.
    const room = step.title === step.id ? 0 : columns - widthOf(`${start}  ${aside}`);
    const end = room < 8 ? aside.trimStart() : paint('dim', clip(oneLine(step.title), room)) + aside;
    const below = [
      ...(step.status === 'running' && step.activity?.action ? [clip(oneLine(step.activity.action), columns - 4)] : []),
      ...(step.notes?.flatMap((note) => wrap(oneLine(note), columns - 4)) ?? []),
    ];
    return [`${start}  ${end}`.trimEnd(), ...below.map((line) => `    ${paint('dim', line)}`)];
  });
}

function matrixTable({ gates, rows }: Matrix, report: Report, paint: Paint): string[] {
  const cell = (step: StepReport | undefined) => {
    if (!step) return paint('dim', 'n/a');
    const aside = step.cached ? 'cached' : step.carriedFrom ? 'earlier' : '';
    return badge(step.status, report.outcome, paint) + (aside && paint('dim', ` (${aside})`));
  };
  return align(
    [
      ['target', ...gates, 'time'].map((name) => paint('dim', oneLine(name))),
      ...rows.map(({ target, cells, ms }) => [oneLine(target), ...cells.map(cell), formatDuration(ms)]),
    ],
    [gates.length + 1],
  );
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

/** Joins the blocks that have any lines, with an empty line between them. */
function spaced(blocks: readonly string[][]): string[] {
  return blocks.flatMap((lines) => (lines.length > 0 ? ['', ...lines] : [])).slice(1);
}
