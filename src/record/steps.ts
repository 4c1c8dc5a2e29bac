import type { Activity, StepState } from '../report/document.ts';
import type { Store } from './store.ts';

export interface StepRow {
  id: string;
  title: string;
  after: string[];
  state: StepState;
}

/** A step entered a phase, or with `null` left its last one. */
export interface PhaseRow {
  step: string;
  phase: Activity['phase'] | null;
  at: number;
}

export class Steps {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  add(run: string, { id, title, after, state }: StepRow): void {
    const sql = 'INSERT INTO steps (run, id, title, after_json, state_json) VALUES (?, ?, ?, ?, ?)';
    this.#store.run(sql, run, id, title, JSON.stringify(after), JSON.stringify(state));
  }

  /** In the order they were added. */
  of(run: string): StepRow[] {
    return this.#store.all('SELECT id, title, after_json, state_json FROM steps WHERE run = ? ORDER BY seq', run);
  }

  set(run: string, id: string, state: StepState): void {
    this.#store.run('UPDATE steps SET state_json = ? WHERE run = ? AND id = ?', JSON.stringify(state), run, id);
  }

  /** For a run that has ended: nothing in it is running any more. */
  interrupt(run: string, at: number): void {
    const running = `run = ? AND state_json ->> 'status' = 'running'`;
    this.#store.run(`INSERT INTO phases (run, step, at) SELECT run, id, ? FROM steps WHERE ${running}`, at, run);
    const state = `json_remove(json_set(state_json, '$.status', 'interrupted'), '$.activity')`;
    this.#store.run(`UPDATE steps SET state_json = ${state} WHERE ${running}`, run);
  }

  enterPhase(run: string, row: PhaseRow): void {
    this.#store.insert('phases', { run, ...row });
  }

  phases(run: string): PhaseRow[] {
    return this.#store.all('SELECT step, phase, at FROM phases WHERE run = ? ORDER BY seq', run);
  }

  saveProgress(run: string, step: string, progress: unknown): void {
    this.#store.run('INSERT OR REPLACE INTO progress VALUES (?, ?, ?)', run, step, JSON.stringify(progress));
  }

  progress<Progress>(run: string): { step: string; progress: Progress }[] {
    return this.#store.all('SELECT step, progress_json FROM progress WHERE run = ?', run);
  }
}
