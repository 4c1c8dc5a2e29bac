import { countWords, type Runner } from '../tally.ts';

/** A documentation test is named after its line, which any edit above it moves. */
const RESULT = /^test (.+?)(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED|ignored)/;

export const cargo: Runner = {
  cue: /running \d+ test|test /,
  listen: (run) => (line) => {
    if (/^test result: \w+\. \d+ passed;/.test(line)) {
      return countWords(line, { passed: 'passed', failed: 'failed', ignored: 'skipped' });
    }
    if (/^running \d+ tests?$/.test(line)) {
      run.brokeOff ||= run.started;
      run.started = true;
    }
    const [, name, word] = RESULT.exec(line) ?? [];
    if (name) run.names.note(name, word === 'ok' ? 'passed' : word === 'FAILED' ? 'failed' : 'skipped');
    return undefined;
  },
};
