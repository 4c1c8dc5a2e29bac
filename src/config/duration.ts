const UNITS = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** Strict on purpose: a bare `10` or `1,5h` has no single obvious meaning. */
export const DURATION = /^(?:\d+(?:\.\d+)?(?:ms|h|m|s) ?)+$/;

export function parseDuration(text: string): number {
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/([\d.]+)(ms|h|m|s)/g)) {
    total += Number(amount) * UNITS[unit as keyof typeof UNITS];
  }
  return Math.round(total);
}
