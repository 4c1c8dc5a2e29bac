/** One file that differs between the tree before a change and the tree after it. */
export interface Change {
  path: string;
  kind: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Where a renamed file was. */
  from?: string;
}

export type Side = 'before' | 'after';

/** A file's text, or undefined where that tree has no such file. */
export type Read = (side: Side, path: string) => Promise<string | undefined>;

export interface Edit {
  path: string;
  to: 'absent' | { side: Side; path: string } | { text: string };
}
