import { countWords, Roll, type Runner } from '../tally.ts';

export const cargo: Runner = {
  cue: /running \d+ test|test /,
  listen: () => ({
    names: new Roll(),
    started: false,
    hear(line) {
      if (/^test result: \w+\. \d+ passed;/.test(line)) {
        return countWords(line, { passed: 'passed', failed: 'failed', ignored: 'skipped' });
      }
      this.started ||= /^running \d+ tests?$/.test(line);
      // A documentation test is named after its line, which any edit above it moves.
      const [, name, word] =
        /^test (.+?)(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED|ignored)/.exec(
          line,
        ) ?? [];
      if (name) this.names.note(name, word === 'ok' ? 'passed' : word === 'FAILED' ? 'failed' : 'skipped');
      return undefined;
    },
  }),
};
