// The driver has the API of `node:sqlite`, which can replace it here once Node 20 is left behind.
import { DatabaseSync } from '@photostructure/sqlite';

export type Database = InstanceType<typeof DatabaseSync>;

export function openDatabase(file: string, busyTimeoutMs: number): Database {
  return new DatabaseSync(file, { timeout: busyTimeoutMs });
}

export function isBusy(error: unknown): boolean {
  return error instanceof Error && /database is locked/.test(error.message);
}
