import type { Message } from '../record/trail.ts';
import { deriveReport } from '../report/derive.ts';
import { Refusal } from '../text/refusal.ts';
import type { Arguments } from './arguments.ts';
import { presented } from './decisions.ts';
import { canRead, replyTo } from './messages.ts';
import type { Call } from './verbs.ts';

/** Keeps one reply, and the time that the supervisor spends on it, small. */
const PAGE = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Everyone but an agent sees what needs the human. Only a message's own recipient marks it as read. */
export async function inbox(call: Call, { wait, seconds }: Arguments<'inbox'>) {
  const { exchange, caller } = call;
  const { trail, run } = exchange;
  const own = () => (caller.identity === 'reader' ? [] : trail.messagesFor(run.id, caller.from));
  if (wait) await until(call, seconds, () => own().find(({ deliveredAt }) => deliveredAt === null));

  const mine = own();
  if (!call.signal.aborted) trail.mark(mine.filter(isUnread), caller.from, 'read');
  const onlooks = caller.identity === 'reader' || caller.identity === 'tester';
  const messages = [...(onlooks ? trail.messagesFor(run.id, 'human') : []), ...mine].toSorted((a, b) => a.id - b.id);
  const decisions = exchange.decisions
    .open(run.id)
    .filter(({ step }) => caller.identity !== 'agent' || step === caller.from)
    .map((decision) => presented(exchange, decision));
  return { run: run.id, decisions, messages };
}

/** `more`: another call would give more, or may yet. */
export async function trail(call: Call, { after = 0, wait, seconds }: Arguments<'trail'>) {
  const { exchange } = call;
  if (wait) await until(call, seconds, () => exchange.trail.since(exchange.run.id, after, 1)[0]);
  const entries = exchange.trail.since(exchange.run.id, after, PAGE);
  return { run: exchange.run.id, entries, more: entries.length === PAGE || (wait === true && exchange.isLive) };
}

export function agents({ exchange: { run, charter } }: Call) {
  const planned = new Map(charter?.plan.steps.map((step) => [step.id, step]));
  const rows = deriveReport(run.record, run.id).steps.flatMap(({ id, status, agent, attempts, activity }) => {
    const { kind, role = null } = planned.get(id) ?? {};
    if (kind !== 'work') return [];
    const cast = Object.hasOwn(charter!.cast, id) ? charter!.cast[id]![0]! : null;
    return [{ step: id, role, agent: agent ?? cast, status, attempts, phase: activity?.phase ?? null }];
  });
  const roles = Object.entries(charter?.config.roles ?? {}).map(([role, { agent = null, model = null }]) => {
    return { role, agent, model, steps: rows.filter((row) => row.role === role).map(({ step }) => step) };
  });
  return { run: run.id, agents: rows, roles };
}

/** `reply` is null if time ran out, the run ended, or nobody is left who could answer. */
export async function waitForReply(call: Call, { message, seconds }: Arguments<'wait'>) {
  const { exchange, caller } = call;
  const [sent] = exchange.trail.since(exchange.run.id, message - 1, 1);
  if (sent?.id !== message || !sent.receipts || sent.from !== caller.from) {
    throw new Refusal(`message ${message} is not one that you sent`, { code: 'no-such-message' });
  }
  const recipients = sent.receipts.map(({ recipient }) => recipient);
  const reply = await until(
    call,
    seconds,
    () => replyTo(exchange, sent, recipients) ?? (canRead(exchange, recipients) ? undefined : null),
  );
  if (reply) exchange.trail.mark([reply], caller.from, 'read');
  return { reply: reply ?? null };
}

export function isUnread({ readAt }: Message): boolean {
  return readAt === null;
}

async function until<T>({ exchange, signal }: Call, seconds: number | undefined, look: () => T | undefined) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), Math.min((seconds ?? Infinity) * 1000, LONGEST_TIMER_MS));
  try {
    return await exchange.until(look, AbortSignal.any([signal, late.signal]));
  } finally {
    clearTimeout(timer);
  }
}
