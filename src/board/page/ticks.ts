import { formatDuration } from '../../text/format.ts';

const ROUND_SECONDS = [0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800];
const HOUR = 3_600_000;

/** The shortest time that reads well on an axis and is at least `ms`. */
export function roundTime(ms: number): number {
  return ROUND_SECONDS.map((seconds) => seconds * 1000).find((round) => round >= ms) ?? Math.ceil(ms / HOUR) * HOUR;
}

export function tickLabel(ms: number): string {
  return ms === 0 ? '0' : formatDuration(ms).replace(/\.0(?=s)| 0[sm]$/, '');
}
