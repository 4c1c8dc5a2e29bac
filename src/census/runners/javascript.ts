import { countWords, noTests, Roll, type Outcome, type Runner } from '../tally.ts';

const WORDS: Record<string, Outcome> = { passed: 'passed', failed: 'failed', skipped: 'skipped', todo: 'skipped' };

export const vitest: Runner = {
  cue: / RUN +v\d| +Tests {2}| [✓×↓□] | FAIL /,
  listen: () => ({
    names: new Roll(),
    started: false,
    hear(line) {
      if (/^ +Tests {2}(?:\d|no tests)/.test(line)) return countWords(line, WORDS);
      const [, mark, name] = /^ ([✓×↓□]|FAIL) +(.+? > .*?)(?: \d+ms)?$/.exec(line) ?? [];
      if (name) this.names.note(name, mark === '✓' ? 'passed' : mark === '↓' || mark === '□' ? 'skipped' : 'failed');
      this.started ||= line.startsWith(' RUN');
      return undefined;
    },
  }),
};

export const jest: Runner = {
  cue: / ?(?:PASS|FAIL) |Tests: | {2}● |No tests found/,
  listen() {
    let file = '';
    return {
      names: new Roll(),
      started: false,
      hear(line) {
        if (/^Tests: .*\d total$|^No tests found, exiting/.test(line)) return countWords(line, WORDS);
        file = /^ ?(?:PASS|FAIL) +(.*?)(?: \([\d.]+ m?s\))?$/.exec(line)?.[1] ?? file;
        const failure = /^ {2}● (?!Console$|Test suite failed to run$)(.*)/.exec(line)?.[1];
        if (failure && file) this.names.note(`${file} > ${failure.replaceAll(' › ', ' > ')}`, 'failed');
        return undefined;
      },
    };
  },
};

export const mocha: Runner = {
  cue: / {2}\d+ (?:passing|pending|failing)| {2,}(?:[✔✓-]|\d+\)) /,
  listen: () => ({
    names: new Roll(),
    started: false,
    hear(line) {
      const [, amount, word] = /^ {2}(\d+) (passing(?= \(\d)|pending$|failing$)/.exec(line) ?? [];
      if (word) {
        const outcome = word === 'passing' ? 'passed' : word === 'pending' ? 'skipped' : 'failed';
        // The lines after "passing" are followed by the failures' details, which are not results.
        if (outcome !== 'passed') this.names.clear();
        return { ...noTests(), [outcome]: Number(amount) };
      }
      const [, mark = '', name] = /^ +([✔✓-]|\d+\)) (.*?)(?: \(\d+ms\))?$/.exec(line) ?? [];
      if (name) this.names.note(name, mark === '-' ? 'skipped' : mark.endsWith(')') ? 'failed' : 'passed');
      return undefined;
    },
  }),
};
