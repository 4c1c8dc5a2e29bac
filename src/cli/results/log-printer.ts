import { createReadStream, statSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { outputText } from '../../report/digest.ts';
import type { LogEntry } from '../../report/log-entries.ts';
import { oneLine } from '../../text/format.ts';
import { outlet } from '../view/outlet.ts';

const LONGEST_LINE = 1 << 16;

/** Prints what is new in a step's logs each time that it is asked, in constant memory. */
export class LogPrinter {
  readonly #out = outlet(process.stdout);
  readonly #places = new Map<string, { offset: number; decoder: StringDecoder }>();
  /** How many entries have been told under each heading: a retried check can end the same way twice. */
  readonly #told = new Map<string, number>();
  #lastFile: string | null = null;
  #atLineStart = true;

  async print(entries: readonly LogEntry[]): Promise<void> {
    const met = new Map<string, number>();
    for (const entry of entries) {
      const title = titleOf(entry);
      const nth = (met.get(title) ?? 0) + 1;
      met.set(title, nth);
      const isNew = nth > (this.#told.get(title) ?? 0);
      if (isNew) this.#told.set(title, nth);
      await this.#entry(entry, title, isNew);
    }
  }

  /** A line of ours, set off from the output around it. */
  async rule(text: string): Promise<void> {
    await this.#write(`${this.#atLineStart ? '' : '\n'}${this.#out.paint('bold', `── ${oneLine(text)}`)}\n`);
  }

  async #entry({ file, kept, postmortem }: LogEntry, title: string, isNew: boolean): Promise<void> {
    const size = file === null ? 0 : (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
    const grew = file !== null && size > (this.#places.get(file)?.offset ?? 0);
    // For output that has been followed up to here, the heading with its ending comes after it.
    const continues = grew && file === this.#lastFile;
    if (continues) await this.#copy(file, size);
    if (isNew || (grew && !continues)) {
      await this.rule(title);
      this.#lastFile = file;
    }
    if (grew && !continues) await this.#copy(file, size);
    if (isNew && size === 0) await this.#write(outputText(kept));
    if (isNew && postmortem) {
      await this.rule('postmortem');
      await this.#write(outputText(postmortem));
    }
  }

  async #copy(file: string, size: number): Promise<void> {
    const place = this.#places.get(file) ?? { offset: 0, decoder: new StringDecoder() };
    this.#places.set(file, { ...place, offset: size });
    let text = '';
    for await (const chunk of createReadStream(file, { start: place.offset, end: size - 1 })) {
      text += place.decoder.write(chunk as Buffer);
      // Whole lines, so that an escape sequence is not cut in two and half of it shown.
      const end = text.lastIndexOf('\n') + 1 || (text.length > LONGEST_LINE ? text.length : 0);
      await this.#write(outputText(text.slice(0, end)));
      text = text.slice(end);
    }
    await this.#write(outputText(text));
  }

  async #write(text: string): Promise<void> {
    if (!text) return;
    this.#atLineStart = text.endsWith('\n');
    await new Promise((written) => this.#out.write(text, written));
  }
}

function titleOf({ kind, attempt, name, command, ending }: LogEntry): string {
  const what = { turn: `agent ${name}`, review: `review by ${name}`, check: name !== command && name, output: name }[
    kind
  ];
  return [attempt && `attempt ${attempt}`, what, command && `$ ${command}`, ending].filter(Boolean).join(' · ');
}
