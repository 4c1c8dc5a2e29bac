import { countWords, Roll, type Outcome, type Runner } from '../tally.ts';

const PYTEST_WORDS: Record<string, Outcome> = {
  passed: 'passed',
  xpassed: 'passed',
  xpass: 'passed',
  failed: 'failed',
  error: 'failed',
  errors: 'failed',
  skipped: 'skipped',
  xfailed: 'skipped',
  xfail: 'skipped',
};

export const pytest: Runner = {
  cue: /=+ (?:test session starts|\d|no tests ran)|\d+ [a-z]+(?:,| in )|no tests ran|(?:FAILED|ERROR|PASSED) |[\w./-]{1,200}\.py::/,
  listen() {
    let unloaded = 0;
    return {
      names: new Roll(),
      started: false,
      hear(line) {
        if (
          /^(?:=+ )?(?:\d+ (?:passed|failed|errors?|skipped|deselected|x\w+|warnings?)\b.*|no tests ran) in [\d.]+s/.test(
            line,
          )
        ) {
          const counts = countWords(line, PYTEST_WORDS);
          return { ...counts, failed: counts.failed - unloaded };
        }
        const { name, word } =
          (
            /^(?<word>FAILED|ERROR|PASSED) (?<name>\S+\.py(?:::[^\s[]+(?:\[.*?\])?)?)(?: - .*)?$/.exec(line) ??
            /^(?<name>\S+\.py::.+?) (?<word>PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b/.exec(line)
          )?.groups ?? {};
        const outcome = PYTEST_WORDS[word?.toLowerCase() ?? ''];
        if (name?.endsWith('.py')) unloaded += 1;
        else if (name && outcome) this.names.note(name, outcome);
        this.started ||= line.includes('= test session starts =');
        return undefined;
      },
    };
  },
};

export const unittest: Runner = {
  cue: /Ran \d+ test|OK|NO TESTS RAN|FAILED \(|(?:FAIL|ERROR): |test\w* \(/,
  listen() {
    let ran: number | undefined;
    let unloaded = 0;
    // A test is reported once for each of its subtests that fails, and a fixture is reported without being run.
    const failures = new Roll();
    return {
      names: new Roll(),
      started: false,
      hear(line) {
        if (ran !== undefined && /^(?:OK|FAILED|NO TESTS RAN)(?: \(|$)/.test(line)) {
          const amount = (word: string) => Number(new RegExp(`(?:\\(|, )${word}=(\\d+)`).exec(line)?.[1] ?? 0);
          const failed = failures.size + amount('unexpected successes');
          const skipped = amount('skipped') + amount('expected failures');
          return { passed: ran - unloaded - failed - skipped, failed, skipped };
        }
        const total = /^Ran (\d+) tests? in /.exec(line)?.[1];
        if (total) ran = Number(total);
        const [, failure, method = '', place, result] =
          /^(FAIL: |ERROR: )?(\S+) \(([\w.]+)\)(?: \.\.\. (ok|skipped|expected))?/.exec(line) ?? [];
        if (place === undefined) return undefined;
        const name = place.endsWith(`.${method}`) ? place : `${place}.${method}`;
        if (place.includes('._FailedTest')) unloaded += failure ? 1 : 0;
        else if (failure) {
          if (!/^(?:setUp|tearDown)(?:Class|Module)$/.test(method)) failures.note(name, 'failed');
          this.names.note(name, 'failed');
        } else if (result) this.names.note(name, result === 'ok' ? 'passed' : 'skipped');
        return undefined;
      },
    };
  },
};
