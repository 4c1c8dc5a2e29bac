import { closest, distance } from 'fastest-levenshtein';

/** A spot in a file that the user wrote. Lines and columns count from 1. */
export interface Place {
  file: string;
  line: number;
  column: number;
  /** The whole line, to show above the caret. */
  source: string;
}

export interface RefusalDetails {
  /** What to do about it. */
  hint?: string | undefined;
  at?: Place | undefined;
  /** 2 (the default) for bad usage, configuration or plan; 1 for a failure; 3 when the caller may not do this. */
  exit?: 1 | 2 | 3;
  /** A stable name for programs to match on. */
  code?: string;
}

/** An error that is the user's to fix. Anything else that is thrown is a fault of ours. */
export class Refusal extends Error {
  readonly details: RefusalDetails;

  constructor(message: string, details: RefusalDetails = {}) {
    super(message);
    this.details = details;
  }
}

export function suggest(typed: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const nearest = closest(typed, known);
  if (distance(typed, nearest) <= Math.max(2, typed.length / 3)) return `Did you mean "${nearest}"?`;
  return `Known: ${abridge(known)}.`;
}

/** A list for a sentence, which says so when it leaves items out. */
export function abridge(items: readonly string[], most = 10): string {
  const rest = items.length - most;
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
