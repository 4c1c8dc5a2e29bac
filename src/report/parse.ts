import * as v from 'valibot';
import { oneLine } from '../text/format.ts';
import { messageOf, Refusal } from '../text/refusal.ts';
import type { Report } from './document.ts';
import { MARKS, OUTCOMES, REASONS, TREES } from './words.ts';

const keyOf = <Key extends string>(table: Record<Key, unknown>) => v.picklist(Object.keys(table) as Key[]);
const orNull = <Schema extends v.GenericSchema>(schema: Schema) => v.nullish(schema, null);
const amount = v.pipe(v.number(), v.finite(), v.minValue(0));
const text = v.string();

const evidence = v.looseObject({
  name: text,
  command: text,
  on: keyOf(TREES),
  status: v.picklist(['passed', 'failed', 'timeout', 'cannot-start']),
  exit: orNull(v.number()),
  signal: orNull(text),
  ms: amount,
  output: v.optional(text),
  postmortem: v.optional(text),
  host: v.optional(text),
});

const step = v.looseObject({
  id: text,
  title: v.optional(text, ''),
  after: v.optional(v.array(text), []),
  status: keyOf(MARKS),
  reason: orNull(keyOf(REASONS)),
  blockedBy: orNull(text),
  agent: orNull(text),
  cached: v.optional(v.boolean(), false),
  attempts: v.optional(amount, 0),
  ms: v.optional(amount, 0),
  cost: orNull(amount),
  tokens: orNull(amount),
  tree: orNull(text),
  ...v.entriesFromList(
    ['startedAt', 'detail', 'testDiff', 'commit', 'ref', 'why', 'carriedFrom', 'host'],
    v.optional(text),
  ),
  notes: v.optional(v.array(text)),
  evidence: v.optional(v.array(evidence)),
  approved: v.optional(v.boolean()),
  matrix: v.optional(v.object({ gate: text, target: text })),
  usualMs: v.optional(amount),
  activity: v.optional(
    v.looseObject({
      phase: v.picklist(['setup', 'turn', 'checks', 'review', 'waiting']),
      ...v.entriesFromList(['action', 'until'], v.optional(text)),
    }),
  ),
});

/** What decides how far to trust a report must be there. What only describes it may have been filtered out. */
const report = v.looseObject({
  version: v.literal(1),
  run: text,
  kind: v.picklist(['check', 'verify', 'run', 'mutants']),
  title: v.optional(text, ''),
  outcome: keyOf(OUTCOMES),
  caveat: v.nullable(text),
  banner: v.array(text),
  scope: v.nullable(text),
  branch: orNull(text),
  base: orNull(text),
  startedAt: v.optional(text, ''),
  endedAt: orNull(text),
  ms: v.optional(amount, 0),
  cost: orNull(amount),
  tokens: orNull(amount),
  steps: v.array(step),
  closing: orNull(step),
});

export function parseReport(source: string, file: string): Report {
  const refuse = (why: string) =>
    new Refusal(`${file} is not a proofrun report: ${oneLine(why).slice(0, 300)}`, {
      hint: 'Give the report.json that `--report DIR` or `--json` wrote.',
    });
  let document: unknown;
  try {
    document = JSON.parse(source);
  } catch (error) {
    throw refuse(source.trim() ? `it is not JSON (${messageOf(error)})` : 'it is empty');
  }
  if (v.is(v.object({ version: v.pipe(v.number(), v.minValue(2)), run: text }), document)) {
    throw new Refusal(`${file} is a version ${document.version} report, and this proofrun reads version 1`, {
      hint: 'Upgrade proofrun.',
    });
  }
  const result = v.safeParse(report, document, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const place = v.getDotPath(issue);
  if (place === null) throw refuse('it is not a JSON object');
  throw refuse(
    issue.input === undefined ? `"${place}" is missing` : `"${place}" is ${issue.received}, not ${issue.expected}`,
  );
}
