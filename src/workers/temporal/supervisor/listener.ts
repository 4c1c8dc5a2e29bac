import type { JobContext } from '../../job.ts';
import type { Batch, Take } from '../protocol.ts';

/** Takes in what workers say about one job, in order and once, and only from the worker that has it now. */
export class Listener {
  readonly #context: JobContext;
  readonly #onTake: (take: Take, earlier: Take | undefined) => void;
  #take: Take | undefined;
  #heard = -1;

  constructor(context: JobContext, onTake: (take: Take, earlier: Take | undefined) => void) {
    this.#context = context;
    this.#onTake = onTake;
  }

  /** False if a later take has been heard from. */
  admit(take: Take): boolean {
    const earlier = this.#take;
    if (earlier && take.at <= earlier.at) return take.at === earlier.at;
    this.#take = take;
    this.#heard = -1;
    this.#onTake(take, earlier);
    return true;
  }

  hear({ number, events }: Batch): void {
    if (number <= this.#heard) return;
    this.#heard = number;
    for (const event of events) {
      if ('log' in event) this.#context.log(event.channel, event.log);
      else this.#context.progress(event.progress);
    }
  }
}
