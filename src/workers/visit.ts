import { existsSync, statfsSync } from 'node:fs';
import { couldNotStart } from '../census/start.ts';
import type { Objects } from '../git/objects.ts';
import type { Exit, Launch } from '../process/launch.ts';
import { runProcess, shell } from '../process/run.ts';
import { Refusal } from '../text/refusal.ts';
import { confine, type Occupant } from './confinement.ts';
import type { CheckJob, Ground, JobContext, Outcome, TurnJob } from './job.ts';
import type { Places } from './places.ts';
import { copyStore, isUsersCommit, writingStore } from './store.ts';
import type { Workspace } from './workspace.ts';

/** Less room than this, and a failure says more about the disk than about the code. */
const LEAST_FREE_BYTES = 1024 * 1024;

/** One job's stay in one workspace: what turns and checks have in common. */
export class Visit {
  readonly workspace: Workspace;
  readonly objects: Objects;
  readonly places: Places;
  readonly #job: TurnJob | CheckJob;
  readonly #context: JobContext;
  readonly #tag: string;

  constructor(workspace: Workspace, objects: Objects, places: Places, job: TurnJob | CheckJob, context: JobContext) {
    this.workspace = workspace;
    this.objects = objects;
    this.places = places;
    this.#job = job;
    this.#context = context;
    this.#tag = `${job.run}/${process.pid}/`;
    if (workspace.state.tag !== this.#tag) workspace.remember({ tag: this.#tag });
  }

  /** Gives the outcome of `[setup]` if it failed. */
  prepare(asLeft: boolean): Promise<Outcome | undefined> {
    const { commit, ground } = this.#job;
    return this.workspace.prepare({ commit, ground, asLeft, runSetup: (setup) => this.#setUp(setup) });
  }

  /** What any process of this job is started with. */
  launch(
    occupant: Occupant,
    readable: string[] = [],
  ): Pick<Launch, 'cwd' | 'env' | 'sandbox' | 'signal' | 'tag' | 'postmortem'> {
    const { policy } = this.#job.ground;
    const site = {
      checkout: this.objects.repo.root,
      gitDir: this.objects.repo.gitDir,
      cache: this.places.cache,
      sharedStore: this.places.store,
      store: existsSync(this.workspace.store) ? this.workspace.store : this.places.store,
      workspace: this.workspace.path,
      own: this.workspace.own,
      policy: { ...policy, readable: [...policy.readable, ...readable] },
    };
    return {
      ...confine(site, occupant),
      cwd: this.workspace.path,
      signal: this.#context.signal,
      tag: `${this.#tag}${this.#job.step}`,
      postmortem: { 'other steps running': this.#context.neighbours },
    };
  }

  async command(
    occupant: Extract<Occupant, { command: string }>,
    { name, timeoutMs, log, vars }: { name: string; vars?: Record<string, string> } & Pick<Launch, 'timeoutMs' | 'log'>,
  ): Promise<Outcome> {
    const { command } = occupant;
    const launch = this.launch(occupant);
    const exit = await runProcess({ ...launch, env: { ...launch.env, ...vars }, argv: shell(command), timeoutMs, log });
    this.#context.signal.throwIfAborted();
    const outcome = { name, command, status: statusOf(exit), exit: exit.code, signal: exit.signal, ms: exit.ms };
    if (outcome.status === 'passed') return outcome;
    this.#requireRoom();
    return { ...outcome, output: exit.tail, postmortem: exit.postmortem };
  }

  async #setUp({ run: command, timeoutMs }: NonNullable<Ground['setup']>): Promise<Outcome> {
    const { signal, progress } = this.#context;
    progress({ phase: 'setup', action: command });
    const log = (text: string) => this.#context.log('setup', text);
    const run = () => this.command({ role: 'setup', command }, { name: '[setup]', timeoutMs, log });
    if (await isUsersCommit(this.objects, this.#job.commit))
      return writingStore(this.places, this.workspace, signal, run);
    await copyStore(this.places, this.workspace, signal);
    return run();
  }

  #requireRoom(): void {
    const { bavail, bsize } = statfsSync(this.workspace.dir);
    if (bavail * bsize >= LEAST_FREE_BYTES) return;
    throw new Refusal(`The disk that holds ${this.places.cache} is full, so no result can be trusted.`, {
      hint: 'Free some space (`proofrun prune` shows what it can), then run `proofrun resume`.',
      exit: 1,
    });
  }
}

function statusOf({ ending, code, tail }: Exit): Outcome['status'] {
  if (ending === 'timeout') return 'timeout';
  if (ending === 'exited' && code === 0) return 'passed';
  return ending === 'cannot-start' || couldNotStart(code, tail) ? 'cannot-start' : 'failed';
}
