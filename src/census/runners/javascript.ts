import { countWords, noTests, type Outcome, type Runner } from '../tally.ts';

const WORDS: Record<string, Outcome> = { passed: 'passed', failed: 'failed', skipped: 'skipped', todo: 'skipped' };

export const vitest: Runner = {
  cue: / RUN +v\d| +Tests {2}| [✓×↓□] | FAIL |No test files found/,
  listen: (run) => (line) => {
    if (/^ +Tests {2}(?:\d|no tests)|^No test files found/.test(line)) return countWords(line, WORDS);
    run.started ||= line.startsWith(' RUN');
    const unloaded = /^ FAIL .* \[ (.+) \]$/.exec(line)?.[1];
    const [, mark = '', name] = /^ ([✓×↓□]|FAIL) +(\S.*? > .*?)(?: \d+ms)?$/.exec(line) ?? [];
    if (unloaded) run.files.note(unloaded, 'failed');
    else if (name) run.names.note(name, mark === '✓' ? 'passed' : '↓□'.includes(mark) ? 'skipped' : 'failed');
    return undefined;
  },
};

export const jest: Runner = {
  cue: / ?(?:PASS|FAIL) |Tests: | {2}● |No tests found/,
  listen(run) {
    let file = '';
    return (line) => {
      if (/^Tests: .*\d total$|^No tests found, exiting/.test(line)) return countWords(line, WORDS);
      file = /^ ?(?:PASS|FAIL) +(\S.*?)(?: \([\d.]+ m?s\))?$/.exec(line)?.[1] ?? file;
      const failure = /^ {2}● (?!Console$)(.*)/.exec(line)?.[1];
      if (failure === 'Test suite failed to run') run.files.note(file, 'failed');
      else if (failure) run.names.note(`${file} > ${failure.replaceAll(' › ', ' > ')}`, 'failed');
      return undefined;
    };
  },
};

/** Each line of its summary closes a run of its own, since nothing says which of them is the last. */
export const mocha: Runner = {
  cue: / {2}\d+ (?:passing|pending|failing)| {2,}(?:[✔✓-]|\d+\)) /,
  listen: (run) => (line) => {
    const [, amount, word] = /^ {2}(\d+) (passing(?= \(\d)|pending$|failing$)/.exec(line) ?? [];
    const outcome = word === 'passing' ? 'passed' : word === 'pending' ? 'skipped' : 'failed';
    if (word) return { ...noTests(), [outcome]: Number(amount) };
    const [, mark = '', name] = /^ +([✔✓-]|\d+\)) (.*?)(?: \(\d+ms\))?$/.exec(line) ?? [];
    if (name) run.names.note(name, mark === '-' ? 'skipped' : mark.endsWith(')') ? 'failed' : 'passed');
    return undefined;
  },
};
