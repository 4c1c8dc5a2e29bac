/** Lets a number of jobs run at once. Background jobs wait for all others, and never take the last place. */
export class Slots {
  readonly #size: number;
  readonly #waiting = { urgent: [] as (() => void)[], background: [] as (() => void)[] };
  readonly #running = { urgent: 0, background: 0 };

  constructor(size: number) {
    this.#size = size;
  }

  async use<T>(kind: 'urgent' | 'background', work: () => Promise<T>): Promise<T> {
    await new Promise<void>((admit) => {
      this.#waiting[kind].push(admit);
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.#running[kind]--;
      this.#admit();
    }
  }

  #admit(): void {
    while (this.#running.urgent + this.#running.background < this.#size) {
      const kind = this.#waiting.urgent.length > 0 ? 'urgent' : 'background';
      if (kind === 'background' && this.#running.background >= Math.max(1, this.#size - 1)) return;
      const admit = this.#waiting[kind].shift();
      if (!admit) return;
      this.#running[kind]++;
      admit();
    }
  }
}
