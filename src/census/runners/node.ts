import { noTests, Roll, type Counts, type Outcome, type Runner } from '../tally.ts';

const SUMMARY = /^[#ℹ] (pass|fail|cancelled|skipped|todo|duration_ms) ([\d.]+)$/;
const COUNTS_AS: Record<string, Outcome> = {
  pass: 'passed',
  fail: 'failed',
  cancelled: 'failed',
  skipped: 'skipped',
  todo: 'skipped',
};

/** node:test reports a file as a test of its own when the file reported nothing, or failed outside any test. */
export const isFileName = (name: string): boolean =>
  /^(?:\/.*|(?=.*(?:test|spec|check|verify))(?:\S*|\S+\/.*))\.[cm]?[jt]sx?$/.test(name);

/** What the two reporters share: tests nested by depth, and the closing summary. */
function nodeRun() {
  const names = new Roll();
  const counts = noTests();
  const parents: string[] = [];
  let lastDepth = 0;
  return {
    names,
    open(depth: number, name: string): void {
      parents.length = depth;
      parents.push(name);
    },
    result(depth: number, name: string, outcome: Outcome): void {
      const isParent = depth < lastDepth;
      lastDepth = depth;
      if (isParent) return;
      if (depth === 0 && isFileName(name)) counts[outcome] -= 1;
      else names.note([...parents.slice(0, depth), name].join(' > '), outcome);
    },
    summary(line: string): Counts | undefined {
      const [, word = '', amount] = SUMMARY.exec(line) ?? [];
      const outcome = COUNTS_AS[word];
      if (outcome) counts[outcome] += Number(amount);
      return word === 'duration_ms' ? counts : undefined;
    },
  };
}

export const nodeTap: Runner = {
  cue: / *(?:(?:not )?ok \d|# Subtest: )|# (?:pass|fail|cancelled|skipped|todo|duration_ms) /,
  listen() {
    const run = nodeRun();
    return {
      names: run.names,
      started: false,
      hear(line) {
        const depth = Math.floor(line.search(/\S/) / 4);
        const opened = /^ *# Subtest: (.*)/.exec(line)?.[1];
        const result = /^ *(not )?ok \d+ - (.*?)( # (?:SKIP|TODO)\b.*)?$/.exec(line);
        if (opened !== undefined) run.open(depth, unescape(opened));
        else if (result) run.result(depth, unescape(result[2] ?? ''), outcomeOf(result[3], result[1]));
        else return run.summary(line);
        this.started ||= opened !== undefined;
        return undefined;
      },
    };
  },
};

export const nodeSpec: Runner = {
  cue: / *[▶✔✖﹣⚠] |ℹ /,
  listen() {
    const run = nodeRun();
    // Failures are listed once more after the summary, each under a line that gives its place.
    let recapping = false;
    return {
      names: run.names,
      started: false,
      hear(line) {
        recapping = line === '✖ failing tests:' || (recapping && /^[✖⚠]/.test(line));
        if (recapping) return undefined;
        const depth = Math.floor(line.search(/\S/) / 2);
        const [, mark, name = '', time, note] = /^ *([▶✔✖﹣⚠]) (.*?)( \([\d.]+ms\))?( # .*)?$/.exec(line) ?? [];
        if (mark === undefined) return run.summary(line);
        if (mark === '▶' && !time) run.open(depth, name);
        else run.result(depth, name, outcomeOf(note ?? (mark === '﹣' ? mark : ''), mark === '✖' ? mark : ''));
        this.started ||= time?.includes('.') ?? false;
        return undefined;
      },
    };
  },
};

const unescape = (name: string) => name.replace(/\\([#\\])/g, '$1');

const outcomeOf = (skipped?: string, failed?: string): Outcome => (skipped ? 'skipped' : failed ? 'failed' : 'passed');
