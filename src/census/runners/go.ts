import { noTests, Roll, type Runner } from '../tally.ts';

const PACKAGE = /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)/;

/** Each package is a run. Without `-v` Go counts nothing, so the package stands in for its tests. */
export const go: Runner = {
  cue: /(?:ok {2}|FAIL|\? {3})\t|=== RUN | *--- (?:PASS|FAIL|SKIP): /,
  listen(run) {
    const results = new Roll();
    const counts = noTests();
    return (line) => {
      run.started ||= line.startsWith('=== RUN');
      const [, word, test] = /^ *--- (\w+): (\S+)/.exec(line) ?? [];
      if (test) {
        const outcome = word === 'PASS' ? 'passed' : word === 'FAIL' ? 'failed' : 'skipped';
        results.note(test, outcome);
        counts[outcome] += 1;
      }
      const [, verdict, name, rest = ''] = PACKAGE.exec(line) ?? [];
      if (name === undefined) return undefined;
      for (const [each, outcome] of results) run.names.note(`${name} > ${each}`, outcome);
      if (/\[(?:build|setup) failed/.test(rest)) run.files.note(name, 'failed');
      if (run.started || run.files.size > 0 || rest.includes('[no test')) return counts;
      const outcome = verdict === 'FAIL' ? 'failed' : 'passed';
      run.names.note(name, outcome);
      run.byPackage = true;
      return { ...noTests(), [outcome]: 1 };
    };
  },
};
