import type { Hearing } from './hearing.ts';
import { worsening } from './tally.ts';
import { isGreen, type Tried } from './trials.ts';

/** Tries the checks with the held-out tests laid over the tree. Failures that a later step may mend are only owed. */
export async function holdout(hearing: Hearing): Promise<{ failures: Tried[]; owed: boolean }> {
  const overlay = hearing.court.rules.holdout;
  if (overlay === undefined) return { failures: [], owed: false };
  const { before, after, last } = hearing.case;
  const green = (await hearing.pairs()).filter((pair) => isGreen(pair.after));
  const findings = await Promise.all(
    green.map(async (pair) => {
      const now = await hearing.retry(pair, { commit: after, on: 'holdout', overlay });
      if (isGreen(now)) return [];
      // A change that turned the visible tests green has claimed the whole check.
      if (last || !isGreen(pair.before)) return [{ now, blamed: true }];
      const then = await hearing.retry(pair, { commit: before, on: 'holdout', overlay });
      return [{ now, blamed: isGreen(then) || worsening(then, now) !== undefined }];
    }),
  );
  const red = findings.flat();
  return { failures: red.filter(({ blamed }) => blamed).map(({ now }) => now), owed: red.length > 0 };
}
