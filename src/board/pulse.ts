import { setTimeout as sleep } from 'node:timers/promises';
import { markAbandoned } from '../engine/open-record.ts';
import type { RunRecord } from '../record/record.ts';
import { revisionOf } from '../report/revision.ts';

const POLL_MS = 250;
/** While a run is live, its clocks and logs move without a write to the record. */
const TICK_MS = 1000;

/** Yields at once, and then whenever there may be something new to show. */
export async function* pulse(record: RunRecord, isOver: () => boolean): AsyncGenerator<void> {
  let [seen, at] = ['', 0];
  for (; !isOver(); await sleep(POLL_MS)) {
    markAbandoned(record);
    const revision = revisionOf(record);
    if (revision === seen && (performance.now() - at < TICK_MS || record.runs.unended().length === 0)) continue;
    [seen, at] = [revision, performance.now()];
    yield;
  }
}
