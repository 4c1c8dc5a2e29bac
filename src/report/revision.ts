import type { RunRecord } from '../record/record.ts';

/** Differs after any write to the record. SQLite cannot tell a process of a write, so a follower asks for this. */
export function revisionOf(record: RunRecord): string {
  // The first counts other processes' writes, and the second our own.
  return JSON.stringify(record.store.get('SELECT data_version, total_changes() FROM pragma_data_version'));
}
