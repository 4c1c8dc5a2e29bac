import { inspect, types } from 'node:util';

/** Reads one piece of state, synchronously. `undefined` means that the thing is not there. */
export type Reader = () => unknown;

export type Reading = { label: string; value: unknown } | { label: string; error: unknown };

/** Runs each reader under its own guard, so one that throws costs only its own line. */
export function postmortem(readers: Record<string, Reader>): string {
  return formatPostmortem(Object.entries(readers).map(([label, reader]) => take(label, reader)));
}

function take(label: string, reader: Reader): Reading {
  try {
    const value = reader();
    if (!types.isPromise(value)) return { label, value };
    value.catch(() => {});
    return { label, error: 'the reader returned a promise; await it before calling postmortem' };
  } catch (error) {
    return { label, error };
  }
}

/** Pure: one `label: value` entry for each reading, with a value of several lines indented below its label. */
export function formatPostmortem(readings: readonly Reading[]): string {
  return readings
    .map((reading) => {
      const text = 'error' in reading ? `<unreadable: ${reasonOf(reading.error)}>` : show(reading.value);
      return text.includes('\n') ? `${reading.label}:\n${text.replace(/^/gm, '  ')}` : `${reading.label}: ${text}`;
    })
    .join('\n');
}

export function show(value: unknown): string {
  if (value === undefined) return '<absent>';
  if (typeof value === 'string') return value.trimEnd() || '<empty>';
  try {
    return inspect(value, { depth: 6, breakLength: 100 });
  } catch {
    return '<unprintable>';
  }
}

export function reasonOf(error: unknown): string {
  // Not instanceof: under jest, the errors of Node's own modules come from another realm.
  return show(types.isNativeError(error) ? error.message : error);
}
