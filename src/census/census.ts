import { posix } from 'node:path';
import { invocations } from '../conventions/shell.ts';
import { cargo } from './runners/cargo.ts';
import { go } from './runners/go.ts';
import { jest, mocha, vitest } from './runners/javascript.ts';
import { nodeSpec, nodeTap } from './runners/node.ts';
import { pytest, unittest } from './runners/python.ts';
import { noTests, Roll, type Census, type Counts } from './tally.ts';

export type { Census } from './tally.ts';

const RUNNERS = [nodeTap, nodeSpec, vitest, jest, mocha, pytest, unittest, go, cargo];
const CUES = RUNNERS.map(({ cue }) => new RegExp(`^(?:${cue.source})`));
const CUED_LINE = new RegExp(`\\n(?=${RUNNERS.map(({ cue }) => cue.source).join('|')})`, 'g');
const LONGEST_LINE = 2000;
// oxlint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b\[[\d;?]*[A-Za-z]|\r/g;

/** Reads a check's output, in chunks cut anywhere. `finish` gives undefined if no runner showed itself. */
export function censusReader(): { feed(text: string): void; finish(): Census | undefined } {
  const listeners = RUNNERS.map((runner) => runner.listen());
  const total = noTests();
  const names = new Roll();
  let closed = false;
  let unfinished = '';

  function close(at: number, counts: Counts): void {
    closed = true;
    for (const outcome of ['passed', 'failed', 'skipped'] as const) total[outcome] += Math.max(0, counts[outcome]);
    for (const [name, outcome] of listeners[at]?.names ?? []) names.note(name, outcome);
    // Runners print alike, so what the others took for their own names belonged to this one.
    RUNNERS.forEach((runner, other) => {
      if (other === at || !listeners[other]?.started) listeners[other] = runner.listen();
    });
  }

  /** `lines` starts and ends with a line break. */
  function scan(lines: string): void {
    const text = lines.includes('\x1b') || lines.includes('\r') ? lines.replace(TERMINAL_CODES, '') : lines;
    for (const { index } of text.matchAll(CUED_LINE)) {
      const line = text.slice(index + 1, Math.min(text.indexOf('\n', index + 1), index + 1 + LONGEST_LINE));
      for (const [at, cue] of CUES.entries()) {
        const counts = cue.test(line) ? listeners[at]?.hear(line) : undefined;
        if (counts) close(at, counts);
      }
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
      scan(`\n${unfinished}\n\n\n`);
      const cutShort = listeners.filter(({ started }) => started);
      if (!closed && cutShort.length === 0) return undefined;
      for (const listener of cutShort) {
        for (const [name, outcome] of listener.names) {
          names.note(name, outcome);
          total[outcome] += 1;
        }
      }
      return { ...total, complete: cutShort.length === 0, tests: Object.fromEntries(names) };
    },
  };
}

const RUNS_TESTS =
  /^(?:node (?:\S+ )*--test|vitest|jest|mocha|py\.?test|unittest|go test|cargo (?:\+\S+ )?test)(?: |$)/;
const PRINTS_OTHERWISE =
  /^(?:--(?:version|help|co|collect-only|list\w*|no-run|json|fixtures|showConfig|no-summary)|--(?:test-)?reporters?(?:=.*)?|-R|-h|-c|-qq+|-json|-list|list|bench)$/;

/** Whether a command plainly starts a runner that always prints a summary, so that silence means that it never ran. */
export function namesRunner(command: string): boolean {
  if (/>|\|\|/.test(command.replaceAll('2>&1', ''))) return false;
  return (
    !/\|/.test(command) &&
    invocations(command).some(
      ({ program, args, examined }) =>
        !examined &&
        RUNS_TESTS.test([posix.basename(program), ...args].join(' ')) &&
        !args.some((arg) => PRINTS_OTHERWISE.test(arg)),
    )
  );
}
