import type { Store } from './store.ts';

export interface NewDecision {
  step: string;
  kind: 'approval' | 'manual' | 'question' | 'changed-tests';
  question: string;
  options: string[];
  /** Any other words are an answer too. */
  freeText: boolean;
  /** The commit that it is about, if the step has landed. Such a decision holds nothing up. */
  landed: string | null;
}

export interface DecisionRow extends NewDecision {
  /** Such as `d3`. Unique in the repository, and never given out again. */
  id: string;
  run: string;
  choice: string | null;
  note: string | null;
  /** It is no longer in force: it has been acted on for good, or the step has moved on without it. */
  spent: 0 | 1;
}

const ROWS = `SELECT 'd' || seq AS id, * FROM decisions`;

export class Decisions {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  add(run: string, { question, options, freeText, ...columns }: NewDecision): DecisionRow {
    const json = { question_json: question, options_json: options, freeText_json: freeText };
    return this.get(`d${this.#store.insert('decisions', { run, ...columns, ...json })}`)!;
  }

  get(id: string): DecisionRow | undefined {
    return this.#store.get(`${ROWS} WHERE seq = ?`, seqOf(id));
  }

  /** Those that wait for a person, oldest first. */
  open(run: string): DecisionRow[] {
    return this.#store.all(`${ROWS} WHERE run = ? AND choice_json IS NULL AND NOT spent ORDER BY seq`, run);
  }

  /** A step's decisions that are open, or made and not yet spent. Oldest first. */
  inForce(run: string, step: string): DecisionRow[] {
    return this.#store.all(`${ROWS} WHERE run = ? AND step = ? AND NOT spent ORDER BY seq`, run, step);
  }

  make(id: string, choice: string, note: string | null): void {
    const sql = 'UPDATE decisions SET choice_json = ?, note_json = ? WHERE seq = ?';
    this.#store.run(sql, JSON.stringify(choice), JSON.stringify(note), seqOf(id));
  }

  spend(id: string): void {
    this.#store.run('UPDATE decisions SET spent = 1 WHERE seq = ?', seqOf(id));
  }
}

function seqOf(id: string): number {
  return Number(/^d(\d{1,15})$/.exec(id)?.[1] ?? 0);
}
