/** The last `size` characters of a stream of text. */
export class Tail {
  readonly #size: number;
  // Two halves that take turns, because cutting one long text again and again fills the heap with copies.
  #older = '';
  #newer = '';

  constructor(size: number) {
    this.#size = size;
  }

  push(text: string): void {
    this.#newer += text;
    if (this.#newer.length >= this.#size) [this.#older, this.#newer] = [this.#newer, ''];
  }

  get text(): string {
    return (this.#older + this.#newer).slice(-this.#size).replace(/^[\udc00-\udfff]/, '');
  }
}
