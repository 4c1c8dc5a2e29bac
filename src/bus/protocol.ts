// One connection carries one request and its reply, each a line of JSON, so an agent's can be relayed as they are.
// A claim to be the human or the tester gets a challenge in between.
import type { ProcessId } from '../process/identity.ts';
import { Refusal, type RefusalDetails } from '../text/refusal.ts';

export type Claim = { kind: 'human' | 'tester'; process: ProcessId };
export type Credential = { kind: 'reader' } | { kind: 'agent'; capability: string } | Claim;

export interface Request {
  as: Credential;
  verb: string;
  args?: unknown;
}

export type Reply = { result: unknown } | { error: { message: string } & RefusalDetails };

/** What the broker may say. The caller answers a challenge with any line, and may take it down once it is `seen`. */
export type Utterance = Reply | { challenge: string } | { seen: true };

/** What a turn is given: where the broker listens, and its capability. */
export const ADDRESS_VARIABLE = 'PROOFRUN_BUS';
export const CAPABILITY_VARIABLE = 'PROOFRUN_CAPABILITY';

export const LONGEST_REQUEST = 256 * 1024;
export const LONGEST_TEXT = 16_000;
const TEST_PREFIX = '[test]';

export type DenialCode =
  | 'malformed'
  | 'oversized'
  | 'flooding'
  | 'bad-capability'
  | 'bad-proof'
  | 'inside-run'
  | 'no-record'
  | 'agent-marker'
  | 'tester-off'
  | 'forbidden'
  | 'bad-recipient'
  | 'reply-only'
  | 'not-backed';

/** The caller may not do this. */
export function denial(code: DenialCode, message: string, hint?: string): Refusal {
  return new Refusal(message, { code, hint, exit: 3 });
}

export function requireTestText(text: string): void {
  if (text.startsWith(TEST_PREFIX)) return;
  throw new Refusal(`a tester's message must start with ${TEST_PREFIX}`, { code: 'not-a-test' });
}

export function resultOf(reply: Reply): unknown {
  if ('result' in reply) return reply.result;
  const { message, ...details } = reply.error;
  throw new Refusal(message, details);
}
