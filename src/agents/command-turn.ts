import { runProcess } from '../process/run.ts';
import { masker } from '../process/secrets.ts';
import { Tail } from '../process/tail.ts';
import type { Reply, TurnRequest } from './conversation.ts';
import { endingOf, launchOf } from './launch.ts';
import { actionOf } from './transcript.ts';
import { NO_USAGE } from './turn-state.ts';

const MOST_MESSAGE = 64 * 1024;

/** A turn of any program: the prompt on stdin, and the end of its stdout as its final message. */
export async function commandTurn(turn: TurnRequest): Promise<Reply> {
  const secrets = masker();
  const message = new Tail(MOST_MESSAGE);
  function hear(text: string): void {
    if (!text) return;
    message.push(text);
    turn.log(text);
    const action = actionOf(text.trimEnd().split('\n').at(-1) ?? '');
    if (action) turn.onProgress({ action });
  }
  const exit = await runProcess({ ...launchOf(turn, turn.agent.args), onStdout: (text) => hear(secrets.push(text)) });
  hear(secrets.end());
  return { ending: endingOf(exit, turn), message: message.text.trim(), session: null, usage: NO_USAGE };
}
