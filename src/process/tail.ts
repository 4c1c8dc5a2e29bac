/** The last `size` characters of a stream of text. */
export class Tail {
  readonly #size: number;
  #text = '';

  constructor(size: number) {
    this.#size = size;
  }

  push(text: string): void {
    this.#text += text;
    // Cutting copies the text, so it waits until there is as much to drop as to keep.
    if (this.#text.length > 2 * this.#size) this.#text = this.text;
  }

  get text(): string {
    return this.#text.slice(-this.#size).replace(/^[\udc00-\udfff]/, '');
  }
}
