import { oneLine, shellQuote } from '../../text/format.ts';

export interface Decision {
  id: string;
  step: string;
  question: string;
  options: string[];
}

/** The questions that wait for a person, and the way to answer one. */
export interface Decisions {
  pending(): Decision[];
  decide(id: string, choice: string): Promise<void>;
}

export function howToDecide({ id, options }: Decision): string {
  const choices = options.length > 0 ? ` (${options.join(', ')})` : '';
  return oneLine(`Answer with: proofrun decide ${shellQuote(id)} CHOICE${choices}`);
}
