import { mask } from '../process/secrets.ts';
import { oneLine } from '../text/format.ts';
import type { Happening } from './adapter.ts';
import type { TurnRequest } from './conversation.ts';

const MOST_OUTPUT = 4000;
const MOST_ACTION = 200;
const RECENT = 20;

/** The keys under which the agents' tools take the one argument that a reader wants to see. */
const SUBJECTS = ['command', 'file_path', 'filePath', 'path', 'pattern', 'url', 'query', 'description'];

/** Writes what an agent said and did for a person to read. Text is masked before it is cut, so no part of a secret stays. */
export class Transcript {
  readonly #turn: TurnRequest;
  #unfinished = '';
  /** A call may be told twice: at its start, and with its output. */
  #lastCall: string | undefined;
  #recent: string[] = [];

  constructor(turn: TurnRequest) {
    this.#turn = turn;
  }

  add(happening: Happening): void {
    if (happening.type === 'said' && happening.partial) {
      this.#unfinished += happening.text;
      return;
    }
    this.flush();
    if (happening.type === 'said') this.#act(happening.text);
    if (happening.type === 'call' && happening.id !== this.#lastCall) {
      this.#lastCall = happening.id;
      this.#act(`> ${happening.tool}: ${subjectOf(happening.input)}`);
    }
    if (happening.type === 'return') this.#write(abridged(mask(happening.output).trimEnd()).replace(/^(?=.)/gm, '  '));
    if (happening.type === 'note') this.#write(mask(`[${happening.text}]`));
    if (happening.type === 'retrying' || happening.type === 'failed')
      this.#act(`[${happening.type}: ${happening.detail}]`);
  }

  flush(): void {
    this.#act(this.#unfinished);
    this.#unfinished = '';
  }

  recent(): string {
    return this.#recent.join('\n');
  }

  #act(raw: string): void {
    if (!raw.trim()) return;
    const text = mask(raw);
    this.#write(text);
    const action = actionOf(text.replace(/^> /, ''));
    this.#recent = [...this.#recent.slice(1 - RECENT), `${new Date().toISOString()} ${action}`];
    this.#turn.onProgress({ action });
  }

  #write(text: string): void {
    if (text) this.#turn.log(`${text}\n`);
  }
}

/** Short enough for a status line. */
export function actionOf(text: string): string {
  return oneLine(text.slice(0, MOST_OUTPUT)).slice(0, MOST_ACTION);
}

function subjectOf(input: unknown): string {
  const fields = Object(input) as Record<string, unknown>;
  return (
    [input, ...SUBJECTS.map((key) => fields[key])].find((value) => typeof value === 'string') ??
    JSON.stringify(input ?? {})
  );
}

function abridged(output: string): string {
  const excess = output.length - MOST_OUTPUT;
  if (excess <= 0) return output;
  return `${output.slice(0, MOST_OUTPUT / 2)}\n[${excess} characters left out]\n${output.slice(-MOST_OUTPUT / 2)}`;
}
