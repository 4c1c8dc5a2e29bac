import type { ProcessId } from '../process/identity.ts';
import type { Store } from './store.ts';

/** The folder in which each supervisor's broker listens. */
export class Brokers {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  add(owner: ProcessId, folder: string): void {
    this.#store.insert('brokers', { owner_json: owner, folder });
  }

  folderOf(owner: ProcessId): string | undefined {
    const sql = 'SELECT folder FROM brokers WHERE owner_json = ?';
    return this.#store.get<{ folder: string }>(sql, JSON.stringify(owner))?.folder;
  }

  all(): { owner: ProcessId; folder: string }[] {
    return this.#store.all('SELECT * FROM brokers');
  }

  remove(owner: ProcessId): void {
    this.#store.run('DELETE FROM brokers WHERE owner_json = ?', JSON.stringify(owner));
  }
}
