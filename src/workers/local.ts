import type { Objects } from '../git/objects.ts';
import { endTagged } from '../process/sweep.ts';
import type { CheckJob, JobContext, Outcome, TurnJob, TurnResult, Worker } from './job.ts';
import { holdingLocks } from './locks.ts';
import { performCheck } from './perform-check.ts';
import { holderOf, performTurn } from './perform-turn.ts';
import { placesOf, type Places } from './places.ts';
import { Pool } from './pool.ts';
import { Slots } from './slots.ts';
import { Visit } from './visit.ts';

/** Performs jobs on this machine, in pooled workspaces. */
export class LocalWorker implements Worker {
  readonly #objects: Objects;
  readonly #places: Places;
  readonly #agents: Pool;
  readonly #checks: Pool;
  readonly #slots: Slots;

  /** `width` bounds the checks that run at once. Turns are bounded by the loop that asks for them. */
  constructor(objects: Objects, width: number, warn: (text: string) => void) {
    this.#objects = objects;
    this.#places = placesOf(objects.repo);
    this.#agents = new Pool(this.#places.pool, 'agent', objects, warn);
    this.#checks = new Pool(this.#places.pool, 'check', objects, warn);
    this.#slots = new Slots(width);
  }

  turn(job: TurnJob, context: JobContext): Promise<TurnResult> {
    const holder = job.ref === null ? undefined : holderOf(job.run, job.step);
    return this.#agents.use({ holder, commit: job.commit }, (workspace) =>
      performTurn(job, new Visit(workspace, this.#objects, this.#places, job, context), context),
    );
  }

  check(job: CheckJob, context: JobContext): Promise<Outcome[]> {
    const perform = () => {
      context.signal.throwIfAborted();
      return this.#checks.use(job, (workspace) =>
        performCheck(job, new Visit(workspace, this.#objects, this.#places, job, context), context),
      );
    };
    // Locks come first: a job that waits for one must not keep others from a slot.
    return holdingLocks(job, this.#places, context.signal, () =>
      this.#slots.use(job.background ? 'background' : 'urgent', perform),
    );
  }

  forget(run: string, step: string): void {
    this.#agents.forget(holderOf(run, step));
  }

  async recover(run: string): Promise<void> {
    await endTagged(`${run}/`);
    await this.#agents.reclaim(holderOf(run, ''));
  }

  isUnderWay(): Promise<boolean> {
    return Promise.resolve(false);
  }

  close(): Promise<void> {
    this.#agents.close();
    this.#checks.close();
    return Promise.resolve();
  }
}
