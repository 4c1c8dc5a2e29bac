import { runProcess } from '../process/run.ts';
import { mask } from '../process/secrets.ts';
import { oneLine } from '../text/format.ts';
import type { Reply, TurnRequest } from './conversation.ts';
import { endingOf, launchOf } from './launch.ts';
import { lines } from './lines.ts';
import { NO_USAGE } from './turn-state.ts';

const MOST_MESSAGE = 64 * 1024;

/** A turn of any program: the prompt on stdin, and the end of its stdout as its final message. */
export async function commandTurn(turn: TurnRequest): Promise<Reply> {
  let said = '';
  const stdout = lines((line) => {
    const text = mask(line);
    said += `${text}\n`;
    if (said.length > 2 * MOST_MESSAGE) said = said.slice(-MOST_MESSAGE);
    turn.log(`${text}\n`);
    if (text.trim()) turn.onProgress({ action: oneLine(text.slice(0, 200)) });
  }, MOST_MESSAGE);
  const exit = await runProcess({ ...launchOf(turn, turn.agent.args), onStdout: stdout.write });
  stdout.flush();
  return { ending: endingOf(exit, turn), message: said.slice(-MOST_MESSAGE).trim(), session: null, usage: NO_USAGE };
}
