import { randomBytes } from 'node:crypto';
import type { Author } from '../record/trail.ts';
import { denial } from './protocol.ts';

/** A turn may make this many requests at once, and as many again each second. */
const REQUESTS_A_SECOND = 100;
/** Each message can cost its recipient a turn, so two agents must not be able to keep each other going for ever. */
const WRITES_AN_ATTEMPT = 50;

export interface Holder extends Author {
  attempt: number;
  allowance: number;
  lastAt: number;
  /** Fires when its turn ends. */
  signal: AbortSignal;
}

/** What agents prove themselves with. They live in the supervisor's memory alone, so they die with it. */
export class Capabilities {
  readonly #holders = new Map<string, Holder>();
  readonly #writes = new Map<string, number>();

  issue(step: string, attempt: number): { capability: string; revoke: () => void } {
    const capability = randomBytes(24).toString('base64url');
    const ended = new AbortController();
    const fresh = { allowance: REQUESTS_A_SECOND, lastAt: performance.now(), signal: ended.signal };
    this.#holders.set(capability, { identity: 'agent', from: step, attempt, ...fresh });
    return {
      capability,
      revoke: () => {
        this.#holders.delete(capability);
        ended.abort();
      },
    };
  }

  holderOf(capability: string): Holder {
    const holder = this.#holders.get(capability);
    if (!holder) throw deadCapability();
    return holder;
  }

  charge(holder: Holder, writes: boolean): void {
    const now = performance.now();
    const earned = ((now - holder.lastAt) / 1000) * REQUESTS_A_SECOND;
    holder.allowance = Math.min(REQUESTS_A_SECOND, holder.allowance + earned);
    holder.lastAt = now;
    if (holder.allowance < 1) throw denial('flooding', `an agent may make ${REQUESTS_A_SECOND} requests a second`);
    holder.allowance--;
    if (!writes) return;
    const key = `${holder.attempt} ${holder.from}`;
    const made = this.#writes.get(key) ?? 0;
    if (made >= WRITES_AN_ATTEMPT) {
      throw denial('flooding', `an agent may send ${WRITES_AN_ATTEMPT} messages, questions and steps in one attempt`);
    }
    this.#writes.set(key, made + 1);
  }
}

export function deadCapability(): Error {
  return denial('bad-capability', 'this capability was never issued, or its turn is over');
}
