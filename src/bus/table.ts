import type { Credential } from './protocol.ts';

type Identity = Credential['kind'];

const ANYONE: Identity[] = ['agent', 'human', 'tester', 'reader'];

/** Who may use which verb. Nothing else decides that, and no argument is looked at before it has. */
const MAY = {
  status: ANYONE,
  inbox: ANYONE,
  trail: ANYONE,
  agents: ANYONE,
  talk: ['agent', 'human', 'tester'],
  wait: ['agent', 'human', 'tester'],
  ask: ['agent'],
  'add-step': ['agent'],
  decide: ['human'],
  stop: ['human'],
  skip: ['human'],
} satisfies Record<string, Identity[]>;

export type Verb = keyof typeof MAY;

export function isVerb(word: string): word is Verb {
  return Object.hasOwn(MAY, word);
}

export function may(identity: Identity, verb: Verb): boolean {
  return (MAY[verb] as Identity[]).includes(identity);
}
