import { knob } from '../testing/index.ts';
import type { Launch } from './launch.ts';
import type { ProcessInfo } from './table.ts';

const TICK_MS = 1000;
/** A tick that comes later than this means that the machine slept, which is charged to nobody. */
const lateMs = knob('PROOFRUN_SLEEP_GAP_MS', 2000);
/** An idle event loop uses a little CPU too. Work is more than this share of one core over the lease. */
const WORKING_SHARE = 0.02;
const SAMPLES_PER_LEASE = 5;

export interface Watchdog {
  sawOutput(): void;
  cancel(): void;
}

/** Keeps the timeout and the stall lease as two clocks, which count only the time that the machine was awake. */
export function watch(
  { timeoutMs, stall }: Pick<Launch, 'timeoutMs' | 'stall'>,
  members: () => ProcessInfo[],
  onExpiry: (which: 'timeout' | 'stall') => void,
): Watchdog {
  const sampleEveryMs = stall ? stall.ms / SAMPLES_PER_LEASE : Infinity;
  let awakeMs = 0;
  let activeAt = 0;
  let sampledAt = 0;
  let spoke = false;
  let workedMs = 0;
  let cpuBefore: Map<string, number> | undefined;
  let timer: NodeJS.Timeout;

  function cpuSinceLastSample(): number {
    const before = cpuBefore;
    cpuBefore = new Map(members().map(({ pid, started, cpuMs }) => [`${pid} ${started}`, cpuMs]));
    sampledAt = awakeMs;
    return before ? [...cpuBefore].reduce((sum, [id, cpuMs]) => sum + cpuMs - (before.get(id) ?? 0), 0) : 0;
  }

  function hasStalled({ ms, busy }: NonNullable<Launch['stall']>): boolean {
    const isActive = spoke || busy();
    const isDue = () => awakeMs - activeAt >= ms;
    if (isActive) cpuBefore = undefined;
    else if (isDue() || awakeMs - Math.max(activeAt, sampledAt) >= sampleEveryMs) workedMs += cpuSinceLastSample();
    if (isActive || workedMs > ms * WORKING_SHARE) {
      activeAt = awakeMs;
      workedMs = 0;
      spoke = false;
    }
    return isDue();
  }

  function schedule(): void {
    const delay = Math.ceil(Math.min(TICK_MS, sampleEveryMs, timeoutMs - awakeMs));
    const from = performance.now();
    timer = setTimeout(() => {
      const passed = performance.now() - from;
      // Half a tick, so that a clock still runs on a machine that is always late, yet none runs out on waking.
      awakeMs += passed <= delay + lateMs() ? passed : delay / 2;
      if (awakeMs >= timeoutMs) onExpiry('timeout');
      else if (stall && hasStalled(stall)) onExpiry('stall');
      else schedule();
    }, delay);
  }

  schedule();
  return { sawOutput: () => void (spoke = true), cancel: () => clearTimeout(timer) };
}
