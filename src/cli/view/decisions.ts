export interface Decision {
  id: string;
  step: string;
  question: string;
  options: string[];
  /** Any words will do as an answer. */
  freeText: boolean;
}

/** The questions that wait for a person, and the way to answer one. */
export interface Decisions {
  pending(): Decision[];
  decide(id: string, choice: string): Promise<void>;
}
