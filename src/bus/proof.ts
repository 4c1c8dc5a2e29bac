import { currentProcess, isAlive, type ProcessId } from '../process/identity.ts';
import { commandLine } from '../process/table.ts';
import { hasMark, tagMark } from '../process/tags.ts';
import type { RunRecord } from '../record/record.ts';
import type { Refusal } from '../text/refusal.ts';
import { ancestorsOf, particularsOf } from './caller.ts';
import { denial, type Claim } from './protocol.ts';

const AGENT_MARKERS = ['CLAUDECODE', 'CODEX_THREAD_ID', 'GEMINI_CLI', 'OPENCODE'];

const INSTEAD = [
  'Ask the person to run this in a terminal of their own. Reading, `check`, `verify` and `run` work from here.',
  'To probe a run, use --tester, with `[bus] tester = true`. To end one, send its process SIGTERM.',
].join('\n');

/**
 * Whether the caller is the process that it names. A socket does not tell Node who is at its other end, so the caller
 * puts the broker's nonce in its own command line, where no other process can write.
 */
export function showsNonce(id: ProcessId, nonce: string): boolean {
  return commandLine(id.pid).startsWith(nonce) && isAlive(id);
}

export function notThatProcess(): Refusal {
  return denial('bad-proof', 'the caller is not the process that it claims to be');
}

export function insideRun(kind: Claim['kind']): Refusal {
  const hint = 'An agent asks with `proofrun ask`, and writes with `proofrun talk`.';
  return denial('inside-run', `a process that a run started cannot act as the ${kind}`, hint);
}

/** Why a process, known to be the caller, is not who it says it is. Undefined if it is. */
export function objectionTo({ kind, process: { pid } }: Claim, record: RunRecord): Refusal | undefined {
  const caller = particularsOf(pid);
  if (!caller || caller.uid !== process.getuid!()) return notThatProcess();
  if (caller.carries('PROOFRUN_RUN')) return insideRun(kind);

  // Checks count as agents do, since they run what an agent wrote.
  const live = record.runs.unended();
  const ancestors = new Map(ancestorsOf(pid).map((info) => [info.pid, info.started]));
  if (live.some(({ owner }) => ancestors.get(owner.pid) === owner.started)) return insideRun(kind);
  // A daemon has shed its ancestors, but not the mark of its launch.
  if (live.some(({ id }) => hasMark(caller.environment, tagMark(`${id}/`)))) return insideRun(kind);

  const marker = kind === 'human' && AGENT_MARKERS.find(caller.carries);
  if (!marker) return undefined;
  return denial(
    'agent-marker',
    `only a person may do this, and ${marker} shows that a coding agent is asking`,
    INSTEAD,
  );
}

/** Why this very process would not be taken for the human. Asking leaves no trace. */
export function humanObjection(record: RunRecord): Refusal | undefined {
  return objectionTo({ kind: 'human', process: currentProcess() }, record);
}
