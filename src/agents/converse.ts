import { adapterOf } from './adapters/index.ts';
import { commandTurn } from './command-turn.ts';
import type { Reply, TurnRequest } from './conversation.ts';

import { streamedTurn } from './streamed-turn.ts';

/** One turn of an agent. The prompt must stand alone, since a conversation that cannot be resumed starts afresh. */
export async function converse(request: TurnRequest): Promise<Reply> {
  const adapter = adapterOf(request.agent);
  if (!adapter) return commandTurn(request);

  // From another folder, codex would work in the old one and opencode would hang.
  if (request.session?.cwd === request.cwd) {
    const { reply, answered } = await streamedTurn(adapter, request);
    if (answered || reply.ending.kind !== 'crashed') return reply;
    request.log('[The conversation could not be resumed, so a new one begins.]\n');
  }
  return (await streamedTurn(adapter, { ...request, session: undefined })).reply;
}
