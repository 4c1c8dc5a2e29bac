import { CAPABILITY_VARIABLE } from '../../bus/protocol.ts';
import { serve } from '../../mcp/server.ts';
import { checkingTools } from '../../mcp/checking.ts';
import { agentTools, readingTools } from '../../mcp/verbs.ts';
import { busFor } from './connect.ts';

export function serveMcp(): void {
  // Found afresh for each call: the server outlives runs.
  const reach = (verb: string) => busFor('reader', verb === 'status' ? { prefer: 'newest' } : {});
  const isInRun = process.env[CAPABILITY_VARIABLE] !== undefined;
  serve([...readingTools(reach), ...(isInRun ? agentTools(reach) : checkingTools)]);
}
