import * as v from 'valibot';
import { mask } from '../process/secrets.ts';
import { oneLine, printable } from '../text/format.ts';
import { LONGEST_TEXT } from './protocol.ts';
import type { Verb } from './table.ts';

/** Cleaned on the way in, so that nothing stored holds an escape code or a secret, whoever shows it later. */
const words = (description: string, longest: number, clean: (text: string) => string) =>
  v.pipe(
    v.string(),
    v.description(description),
    v.maxLength(longest, `may be ${longest} characters long at most`),
    v.transform((text) => mask(clean(text)).trim()),
    v.nonEmpty('must not be empty'),
  );
const prose = (description: string) => words(description, LONGEST_TEXT, printable);
const line = (description: string, longest = 200) => words(description, longest, oneLine);
const name = (description: string) => v.pipe(v.string(), v.description(description), v.maxLength(1000));
const whole = (description: string) => v.pipe(v.number(), v.description(description), v.integer(), v.minValue(0));
const flag = (description: string) => v.optional(v.pipe(v.boolean(), v.description(description)));
const seconds = v.optional(v.pipe(v.number(), v.description('Give up after this many seconds.'), v.minValue(0)));

export const ARGUMENTS = {
  status: v.strictObject({}),
  agents: v.strictObject({}),
  inbox: v.strictObject({ wait: flag('Wait until there is a message that you have not been given.'), seconds }),
  trail: v.strictObject({
    after: v.optional(whole('Only the entries after the one with this id.')),
    wait: flag('Wait until there is an entry.'),
    seconds,
  }),
  talk: v.strictObject({
    to: name('A step, a role, or "human".'),
    text: prose('The message.'),
    replyTo: v.optional(whole('The id of the message that this answers.')),
    wantsReply: flag("If the recipient sends no reply, take its turn's final message for one."),
  }),
  wait: v.strictObject({ message: whole('The id of a message that you sent.'), seconds }),
  ask: v.strictObject({
    question: prose('What only a person can decide.'),
    options: v.optional(v.pipe(v.array(line('A choice.')), v.maxLength(10, 'may be 10 at most'))),
    cites: v.optional(whole("The id of the human's message that led to this.")),
  }),
  'add-step': v.strictObject({
    id: v.pipe(line('A new id.', 60), v.regex(/^[a-z0-9][\w.-]*$/i, 'may hold letters, digits, ".", "_" and "-"')),
    text: prose('What the step is to do.'),
    cites: v.optional(whole("The id of the human's message that asks for it. Required.")),
  }),
  decide: v.strictObject({
    id: name("The decision's id."),
    choice: line('One of its options.', LONGEST_TEXT),
    note: v.optional(prose('For the agent.')),
  }),
  stop: v.strictObject({}),
  skip: v.strictObject({ steps: v.array(name('A step.')) }),
} satisfies Record<Verb, v.GenericSchema>;

export type Arguments<V extends Verb> = v.InferOutput<(typeof ARGUMENTS)[V]>;
