import * as v from 'valibot';
import { DURATION, parseDuration } from './duration.ts';

const text = v.pipe(v.string(), v.regex(/\S/, 'must not be empty'));
const texts = v.optional(v.array(text), []);
const positive = v.pipe(v.number(), v.integer(), v.minValue(1));
const network = v.optional(v.picklist(['none', 'host']), 'none');
const duration = v.pipe(
  v.string(),
  v.regex(DURATION, 'must be a duration with its unit, such as "30s", "10m" or "1h30m"'),
  v.transform(parseDuration),
);

const gate = v.strictObject({
  run: text,
  tier: v.optional(text),
  after: texts,
  inputs: v.optional(v.array(text)),
  outputs: texts,
  env: texts,
  timeout: v.optional(duration, '10m'),
  why: v.optional(text),
  matrix: v.optional(v.record(v.string(), v.array(text))),
  lock: v.optional(text),
  junit: v.optional(text),
  network,
  on: v.optional(text),
});

const setup = v.strictObject({
  run: v.optional(text),
  inputs: v.optional(v.array(text)),
  copy: texts,
  keep: texts,
  timeout: v.optional(duration, '20m'),
});

const run = v.strictObject({
  agent: v.optional(v.union([text, v.array(text)])),
  attempts: v.optional(positive, 3),
  deadline: v.optional(duration, '30m'),
  stall: v.optional(duration, '5m'),
  timeout: v.optional(duration, '10m'),
  network,
  sandbox: v.optional(v.boolean(), true),
  writable: texts,
  tests: texts,
  protect: texts,
  changed_tests: v.optional(v.picklist(['declare', 'hold', 'reject']), 'declare'),
  holdout: v.optional(text),
  review: v.optional(text),
  notify: v.optional(text),
});

const agent = v.strictObject({
  command: v.optional(v.pipe(v.array(text), v.minLength(1))),
  use: v.optional(text),
  model: v.optional(text),
  args: v.optional(v.array(v.string()), []),
});

const role = v.strictObject({ agent: v.optional(text), model: v.optional(text), instructions: v.optional(text) });

export const configSchema = v.strictObject({
  ledger: v.optional(v.boolean(), true),
  tiers: v.optional(v.record(v.string(), v.strictObject({ budget: v.optional(duration) })), {}),
  setup: v.optional(setup, {}),
  gates: v.optional(v.record(v.string(), gate), {}),
  run: v.optional(run, {}),
  agents: v.optional(v.record(v.string(), agent), {}),
  roles: v.optional(v.record(v.string(), role), {}),
  bus: v.optional(v.strictObject({ tester: v.optional(v.boolean(), false) }), {}),
  audit: v.optional(v.strictObject({ waits: v.optional(v.record(v.string(), v.number()), {}) }), {}),
  temporal: v.optional(v.strictObject({ address: v.optional(text), remote: v.optional(text) }), {}),
});

/** Plain data with every default filled in and every duration in milliseconds, so a run can freeze it as JSON. */
export type Config = v.InferOutput<typeof configSchema>;
