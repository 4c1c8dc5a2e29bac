import * as v from 'valibot';
import type { Author } from '../record/trail.ts';
import { messageOf, Refusal } from '../text/refusal.ts';
import { ARGUMENTS } from './arguments.ts';
import { Capabilities } from './capabilities.ts';
import type { Exchange } from './exchange.ts';
import { objectionTo } from './proof.ts';
import { denial, type Claim, type Reply, type Request } from './protocol.ts';
import { isVerb, may, type Verb } from './table.ts';
import { VERBS, type Call } from './verbs.ts';
import type { Door } from './wire.ts';

const processId = v.strictObject({
  pid: v.pipe(v.number(), v.safeInteger(), v.minValue(1)),
  started: v.string(),
  boot: v.string(),
});

/** Strict, so that a request with two identities is no request. */
const requestSchema = v.strictObject({
  as: v.variant('kind', [
    v.strictObject({ kind: v.literal('reader') }),
    v.strictObject({ kind: v.literal('agent'), capability: v.string() }),
    v.strictObject({ kind: v.picklist(['human', 'tester']), process: processId }),
  ]),
  verb: v.string(),
  args: v.optional(v.unknown()),
});

/** How one request arrives. */
export interface Visit {
  read: () => Promise<unknown>;
  /** Throws unless the caller is the process that it names. */
  challenge: (claim: Claim) => Promise<void>;
  door: Door;
  /** Fires when the caller has gone. */
  signal: AbortSignal;
  /** Asked under the record's write lock. If it says no, nothing is done and there is no reply. */
  stillApplies?: () => boolean;
}

/** Every request passes here, with or without a supervisor: who is it, may they, and only then what do they want. */
export class Desk {
  readonly capabilities = new Capabilities();
  readonly #exchange: Exchange;

  constructor(exchange: Exchange) {
    this.#exchange = exchange;
  }

  /** Never rejects. */
  async answer(visit: Visit): Promise<Reply | undefined> {
    let caller: Author = { identity: 'unproven', from: visit.door === 'agents' ? 'inside the run' : 'a socket' };
    let verb: Verb | undefined;
    try {
      const said = await visit.read();
      if (said === undefined) return undefined;
      const { as, verb: word, args } = requestOf(said);
      if (isVerb(word)) verb = word;

      let { signal } = visit;
      if (as.kind === 'agent') {
        const holder = this.capabilities.holderOf(as.capability);
        caller = { identity: 'agent', from: holder.from };
        signal = AbortSignal.any([signal, holder.signal]);
        this.capabilities.charge(holder, verb === 'talk' || verb === 'ask' || verb === 'add-step');
      } else if (as.kind === 'reader') {
        // [setup] can reach this door too, and it is no reader.
        if (visit.door === 'agents') throw denial('bad-capability', 'a request from inside the run needs a capability');
        caller = { identity: 'reader', from: 'reader' };
      } else {
        await visit.challenge(as);
        caller = { identity: 'unproven', from: `pid ${as.process.pid}, as the ${as.kind}` };
        this.#admit(as);
        caller = { identity: as.kind, from: as.kind };
      }

      if (!verb) throw denial('malformed', 'there is no such verb');
      if (!may(as.kind, verb)) throw denial('forbidden', `the ${as.kind} may not use \`${verb}\``);
      return await this.#perform(verb, args, { exchange: this.#exchange, caller, signal }, visit);
    } catch (error) {
      if (!(error instanceof Refusal)) return { error: { message: messageOf(error), exit: 1 } };
      if (error.details.exit === 3) this.#recordRefusal(caller, verb, error);
      return { error: { message: error.message, ...error.details } };
    }
  }

  #admit(claim: Claim): void {
    const objection = objectionTo(claim, this.#exchange.run.record);
    if (objection) throw objection;
    if (claim.kind === 'tester' && this.#exchange.charter?.config.bus.tester !== true) {
      throw denial('tester-off', 'this run has no tester', 'Set `[bus] tester = true` before a run starts.');
    }
  }

  async #perform(verb: Verb, args: unknown, call: Call, { stillApplies }: Visit): Promise<Reply | undefined> {
    const parsed = v.safeParse(ARGUMENTS[verb], args ?? {}, { abortEarly: true });
    if (!parsed.success) {
      const [issue] = parsed.issues;
      const problem = `${v.getDotPath(issue) ?? 'arguments'}: ${issue.message}`;
      throw new Refusal(problem.slice(0, 300), { code: 'bad-arguments' });
    }
    const perform = VERBS[verb] as (call: Call, args: unknown) => unknown;
    const begun = this.#exchange.run.record.store.transaction(() =>
      stillApplies?.() === false ? undefined : { result: perform(call, parsed.output) },
    );
    return begun && { result: await begun.result };
  }

  #recordRefusal(caller: Author, verb: Verb | undefined, { message, details }: Refusal): void {
    const { trail, run } = this.#exchange;
    const entry = {
      kind: 'refusal',
      ...caller,
      text: message,
      verb: verb ?? '?',
      code: details.code,
      times: 1,
    } as const;
    try {
      if (!trail.countAgain(run.id, entry)) this.#exchange.enter(entry);
    } catch {
      // It is refused all the same. The run finds out about a full disk by itself.
    }
  }
}

function requestOf(said: unknown): Request {
  const parsed = v.safeParse(requestSchema, said, { abortEarly: true });
  if (!parsed.success) throw denial('malformed', 'a request has one identity (`as`), a `verb`, and `args`');
  return parsed.output;
}
