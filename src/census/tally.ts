export type Outcome = 'passed' | 'failed' | 'skipped';

export type Counts = Record<Outcome, number>;

/** What a check's output says about the tests that it ran. */
export interface Census extends Counts {
  /** False when a runner started but never printed its closing summary. */
  complete: boolean;
  /** The tests whose names could be read. Many runners name only their failures. */
  tests: Record<string, Outcome>;
  /** Packages were counted, as Go without `-v` counts no tests. */
  byPackage?: true;
  /** Files reported in place of their tests: failed if they did not load, passed if they reported no test. */
  files?: Record<string, Outcome>;
}

const MOST_NAMES = 100_000;
const LONGEST_NAME = 300;
const GRAVITY = { passed: 0, skipped: 1, failed: 2 };

/** Test names with their outcomes, in bounded memory. Tests that share a name share the worst outcome. */
export class Roll extends Map<string, Outcome> {
  note(name: string, outcome: Outcome): void {
    const key = name.slice(0, LONGEST_NAME);
    const known = this.get(key);
    if (known ? GRAVITY[outcome] <= GRAVITY[known] : this.size >= MOST_NAMES) return;
    // A slice would keep alive the whole chunk of output that it was cut from.
    this.set(known ? key : structuredClone(key), outcome);
  }
}

/** What has been heard so far of one run of one runner. */
export class Sighting {
  readonly names = new Roll();
  readonly files = new Roll();
  /** The runner has shown itself, and so owes a summary. */
  started = false;
  /** It started over without one. */
  brokeOff = false;
  byPackage = false;
}

export interface Runner {
  /** Matches at the start of every line that its listener needs. All other output is passed over. */
  cue: RegExp;
  /** The listener returns the counts at the line that closes the run, and is then replaced. */
  listen(run: Sighting): (line: string) => Counts | undefined;
}

export const noTests = (): Counts => ({ passed: 0, failed: 0, skipped: 0 });

/** Adds up a summary such as "1 failed, 2 passed", given what each word counts as. */
export function countWords(summary: string, words: Record<string, Outcome>): Counts {
  const counts = noTests();
  for (const [, amount, word = ''] of summary.matchAll(/\b(\d+) (\w+)/g)) {
    const outcome = Object.hasOwn(words, word) ? words[word] : undefined;
    if (outcome) counts[outcome] += Number(amount);
  }
  return counts;
}

export function censusOf({ names, files, brokeOff, byPackage }: Sighting, counts: Counts): Census {
  return {
    ...counts,
    complete: !brokeOff,
    tests: Object.fromEntries(names),
    ...(byPackage && { byPackage }),
    ...(files.size > 0 && { files: Object.fromEntries(files) }),
  };
}
