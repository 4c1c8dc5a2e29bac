import { describeSource, exactly, type Reading, type Test } from './reading.ts';

export interface Widening {
  file: string;
  line: number;
  test: string | null;
  message: string;
  /** False when a known value became one that cannot be resolved. */
  certain: boolean;
}

interface Limit {
  name: string;
  ms: number | undefined;
}

/** Every timeout and wait that grew. A limit that many tests inherit is reported once. */
export function widenings(pairs: { before: Reading; after: Reading }[]): Widening[] {
  const found = new Map<string, Widening>();
  const add = (
    key: string,
    where: Pick<Widening, 'file' | 'line' | 'test'>,
    what: string,
    [old, now]: [Limit, Limit],
    source = '',
  ) => {
    const to = now.ms === undefined ? 'a value that cannot be resolved' : exactly(now.ms);
    const message = `${what} ${now.ms === undefined ? 'changed' : 'was widened'} from ${exactly(old.ms!)} to ${to}${source}`;
    if (!found.has(key)) found.set(key, { ...where, message, certain: now.ms !== undefined });
  };

  for (const { before, after } of pairs) {
    for (const pair of grown(before.settings, after.settings)) {
      const [, { name, line, ms }] = pair;
      add(`${after.file}:${line}:${ms}`, { file: after.file, line, test: null }, name, pair);
    }
  }
  for (const { before, after } of pairs) {
    const { file } = after;
    for (const [old, now] of sameTests(before.tests, after.tests)) {
      const where = { file, line: now.line, test: now.title };
      const { at, ms } = now.timeout;
      for (const pair of grown([{ name: '', ms: old.timeout.ms }], [{ name: '', ms }])) {
        const key = at ? `${at.file}:${at.line}:${ms}` : `${file}:${now.timeout.source}`;
        add(
          now.timeout.from === 'test' ? `${key}:${now.title}` : key,
          where,
          'the timeout',
          pair,
          `, by ${describeSource(now.timeout, file)}`,
        );
      }
      for (const pair of grown([...old.waits, ...old.deadlines], [...now.waits, ...now.deadlines])) {
        const [, { name, lines, ms: length }] = pair;
        add(`${file}:${lines[0]}:${name}:${length}`, where, `${name} on line ${lines[0]}`, pair);
      }
    }
  }
  return [...found.values()];
}

/** Pairs tests by their full title, then those left by title alone, and last by body. */
function sameTests(before: Test[], after: Test[]): [Test, Test][] {
  const keys = [
    (test: Test) => JSON.stringify([test.suites, test.title, test.shape]),
    (test: Test) => JSON.stringify([test.suites, test.title]),
    (test: Test) => test.shape,
    (test: Test) => (test.hook ? {} : test.title),
  ];
  const pairs: [Test, Test][] = [];
  for (const key of keys) {
    const round = match(before, after, key);
    pairs.push(...round.pairs);
    ({ before, after } = round);
  }
  return pairs.sort(([, one], [, other]) => one.line - other.line);
}

/** Limits that kept their value are set aside first, so that moving or adding a wait widens nothing. */
function grown<T extends Limit>(before: T[], after: T[]): [T, T][] {
  const changed = match(before, after, ({ name, ms }) => `${name}:${ms}`);
  const { pairs } = match(changed.before, changed.after, ({ name }) => name);
  return pairs.filter(([old, now]) => old.ms !== undefined && (now.ms ?? Infinity) > old.ms);
}

/** Pairs items that share a key, in order, and gives back the rest. */
function match<T>(before: T[], after: T[], key: (item: T) => unknown): { pairs: [T, T][]; before: T[]; after: T[] } {
  const waiting = new Map<unknown, T[]>();
  for (const item of before.toReversed()) {
    const id = key(item);
    if (!waiting.get(id)?.push(item)) waiting.set(id, [item]);
  }
  const pairs = after.flatMap((item): [T, T][] => {
    const old = waiting.get(key(item))?.pop();
    return old ? [[old, item]] : [];
  });
  const paired = new Set(pairs.flat());
  return {
    pairs,
    before: before.filter((item) => !paired.has(item)),
    after: after.filter((item) => !paired.has(item)),
  };
}
