import type { Store } from './store.ts';

export interface Author {
  /** `unproven` is a caller whose proof or capability was refused. */
  identity: 'human' | 'tester' | 'reader' | 'agent' | 'proofrun' | 'unproven';
  /** An agent's step, what is known of an unproven caller, or else the identity again. */
  from: string;
}

export interface NewEntry extends Author {
  kind: 'message' | 'question' | 'decision' | 'step' | 'stop' | 'skip' | 'refusal';
  text: string;
  /** A message's address. */
  to?: string;
  replyTo?: number | undefined;
  /** Its sender waits for a reply. */
  wantsReply?: boolean | undefined;
  /** The step that it is about. */
  step?: string;
  decision?: string | undefined;
  note?: string | undefined;
  /** The human's message that backs it. */
  cites?: number | undefined;
  /** Of a refusal: what was asked for, why it was refused, and how often. */
  verb?: string;
  code?: string;
  times?: number;
}

export interface Receipt {
  recipient: string;
  deliveredAt: string | null;
  readAt: string | null;
}

/** Times are ISO 8601 in UTC. */
export interface Entry extends NewEntry {
  id: number;
  at: string;
  receipts?: Receipt[];
}

/** A message as one of its recipients has it. */
export type Message = Entry & Omit<Receipt, 'recipient'>;

type Row<T> = T & { facts: object };

const iso = (column: string) => `strftime('%Y-%m-%dT%H:%M:%fZ', ${column} / 1000.0, 'unixepoch') AS ${column}`;
const ENTRY = `id, ${iso('at')}, kind, identity, sender AS "from", text_json, facts_json`;
const MARKS = `${iso('deliveredAt')}, ${iso('readAt')}`;

/** Who said and decided what, in order. A message is an entry with receipts. */
export class Trail {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  add(run: string, entry: NewEntry, recipients: string[] = []): Entry {
    const { kind, identity, from: sender, text, ...facts } = entry;
    const row = { run, at: Date.now(), kind, identity, sender, text_json: text, facts_json: facts };
    const id = this.#store.insert('trail', row);
    for (const recipient of recipients) this.#store.insert('receipts', { message: id, run, recipient });
    return this.since(run, id - 1, 1)[0]!;
  }

  /** Counts a refusal that this caller has had before, so that a flood of them takes no room. False if it is new. */
  countAgain(run: string, { identity, from, verb, code }: NewEntry): boolean {
    const sql = `UPDATE trail SET facts_json = json_set(facts_json, '$.times', (facts_json ->> 'times') + 1)
      WHERE run = ? AND sender = ? AND identity = ? AND kind = 'refusal'
      AND facts_json ->> 'verb' = ? AND facts_json ->> 'code' = ?`;
    return this.#store.run(sql, run, from, identity, verb!, code!) > 0;
  }

  since(run: string, after: number, limit = -1): Entry[] {
    const sql = `SELECT ${ENTRY} FROM trail WHERE run = ? AND id > ? ORDER BY id LIMIT ?`;
    return this.#store
      .all<Row<Entry>>(sql, run, after, limit)
      .map(flatten)
      .map((entry) => (entry.kind === 'message' ? { ...entry, receipts: this.#receipts(entry.id) } : entry));
  }

  messagesFor(run: string, recipient: string, after = 0): Message[] {
    const sql = `SELECT ${ENTRY}, ${MARKS} FROM receipts JOIN trail ON id = message
      WHERE receipts.run = ? AND recipient = ? AND message > ? ORDER BY message`;
    return this.#store.all<Row<Message>>(sql, run, recipient, after).map(flatten);
  }

  /** What has been read has been delivered. The first time of each stands. */
  mark(messages: Entry[], recipient: string, state: 'delivered' | 'read'): void {
    const sql = `UPDATE receipts SET deliveredAt = coalesce(deliveredAt, ?), readAt = coalesce(readAt, ?)
      WHERE message = ? AND recipient = ?`;
    const now = Date.now();
    for (const { id } of messages) this.#store.run(sql, now, state === 'read' ? now : null, id, recipient);
  }

  #receipts(message: number): Receipt[] {
    return this.#store.all(`SELECT recipient, ${MARKS} FROM receipts WHERE message = ? ORDER BY rowid`, message);
  }
}

function flatten<T>({ facts, ...columns }: Row<T>): T {
  return { ...columns, ...facts } as T;
}
