import { posix } from 'node:path';
import { invocations } from '../conventions/shell.ts';
import { cargo } from './runners/cargo.ts';
import { go } from './runners/go.ts';
import { jest, mocha, vitest } from './runners/javascript.ts';
import { nodeSpec, nodeTap } from './runners/node.ts';
import { pytest, unittest } from './runners/python.ts';
import { censusOf, Sighting, noTests, type Census, type Counts, type Runner } from './tally.ts';

export type { Census } from './tally.ts';

const RUNNERS = [nodeTap, nodeSpec, vitest, jest, mocha, pytest, unittest, go, cargo];
const CUES = new Map(RUNNERS.map((runner) => [runner, new RegExp(`^(?:${runner.cue.source})`)]));
const CUED_LINE = new RegExp(`\\n(?=${RUNNERS.map(({ cue }) => cue.source).join('|')})`, 'g');
const LONGEST_LINE = 2000;
// oxlint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b\[[\d;?]*[A-Za-z]|\r/g;

/** Reads a check's output, in chunks cut anywhere. `finish` gives undefined if no runner showed itself. */
export function censusReader(): { feed(text: string): void; finish(): Census | undefined } {
  const listeners = RUNNERS.map(listenerFor);
  const total = noTests();
  const whole = new Sighting();
  let unfinished = '';

  function add(run: Sighting, counts: Counts): void {
    whole.started = true;
    whole.brokeOff ||= run.brokeOff;
    whole.byPackage ||= run.byPackage;
    for (const outcome of ['passed', 'failed', 'skipped'] as const) total[outcome] += Math.max(0, counts[outcome]);
    for (const [name, outcome] of run.names) whole.names.note(name, outcome);
    for (const [name, outcome] of run.files) whole.files.note(name, outcome);
  }

  function hear(line: string): void {
    for (const { runner, run, listener } of listeners) {
      const counts = CUES.get(runner)?.test(line) ? listener(line) : undefined;
      if (!counts) continue;
      add(run, counts);
      // Runners print alike, so what the others took for their own names belonged to this one.
      for (const [at, other] of listeners.entries()) {
        if (other.run === run || !other.run.started) listeners[at] = listenerFor(other.runner);
      }
    }
  }

  /** `lines` starts and ends with a line break. */
  function scan(lines: string): void {
    const text = lines.includes('\x1b') || lines.includes('\r') ? lines.replace(TERMINAL_CODES, '') : lines;
    for (const { index } of text.matchAll(CUED_LINE)) {
      hear(text.slice(index + 1, Math.min(text.indexOf('\n', index + 1), index + 1 + LONGEST_LINE)));
    }
  }

  return {
    feed(text) {
      const end = text.lastIndexOf('\n') + 1;
      if (end > 0) scan(`\n${unfinished}${text.slice(0, end)}`);
      // Colours may take up most of a line, and are removed only once it is whole.
      const kept = end > 0 ? '' : unfinished;
      unfinished = kept + text.slice(end, end + 10 * LONGEST_LINE - kept.length);
    },
    finish() {
      scan(`\n${unfinished}\n`);
      for (const { run } of listeners.filter((each) => each.run.started)) {
        const counts = noTests();
        for (const outcome of run.names.values()) counts[outcome] += 1;
        run.brokeOff = true;
        add(run, counts);
      }
      return whole.started ? censusOf(whole, total) : undefined;
    },
  };
}

function listenerFor(runner: Runner) {
  const run = new Sighting();
  return { runner, run, listener: runner.listen(run) };
}

const RUNS_TESTS =
  /^(?:node (?:\S+ )*--test|vitest|jest|mocha|py\.?test|unittest|go test|cargo (?:\+\S+ )?test)(?: |$)/;
const PRINTS_OTHERWISE =
  /^(?:--(?:version|help|co|collect-only|list\w*|no-run|json|fixtures|showConfig|no-summary)|--(?:test-)?reporters?(?:=.*)?|-R|-h|-c|-qq+|-json|-list|list|bench)$/;

/** Whether a command plainly starts a runner that always prints a summary, so that silence means that it never ran. */
export function namesRunner(command: string): boolean {
  // The summary may be sent elsewhere, or the runner not reached at all.
  if (/[>|]|\b(?:if|case)\b/.test(command.replaceAll('2>&1', ''))) return false;
  return invocations(command).some(
    ({ program, args, examined }) =>
      !examined &&
      RUNS_TESTS.test([posix.basename(program), ...args].join(' ')) &&
      !args.some((arg) => PRINTS_OTHERWISE.test(arg)),
  );
}
