import { availableParallelism, freemem, loadavg } from 'node:os';
import { postmortem } from '../testing/index.ts';
import { formatDuration, oneLine } from '../text/format.ts';
import type { Launch } from './launch.ts';
import { mask } from './secrets.ts';
import { commandLine, type ProcessInfo } from './table.ts';

const MOST_PROCESSES = 50;
const LAST_LINES = 20;

/** The state of a launch that ran out of time. Take it before the kill. */
export function autopsy(launch: Launch, members: () => ProcessInfo[], output: string): string {
  return mask(
    postmortem({
      processes: () => drawTree(members()) || undefined,
      'last output': () => output.trimEnd().split('\n').slice(-LAST_LINES).join('\n').slice(-4000) || undefined,
      ...launch.postmortem,
      load: () => {
        const averages = loadavg().map((average) => average.toFixed(2));
        return `${averages.join(' ')} on ${availableParallelism()} cores, ${Math.round(freemem() / 2 ** 20)} MB free`;
      },
    }),
  );
}

const STATES: Record<string, string> = {
  R: 'running',
  S: 'sleeping',
  I: 'sleeping',
  D: 'waiting for I/O',
  T: 'stopped',
};

function drawTree(members: ProcessInfo[]): string {
  const pids = new Set(members.map(({ pid }) => pid));
  const lines: string[] = [];
  function draw({ pid, state, cpuMs, name }: ProcessInfo, indent: string): void {
    if (lines.length === MOST_PROCESSES) return;
    // Masked first: a secret that is cut short would no longer be recognised.
    const command = oneLine(mask(commandLine(pid) || name)).slice(0, 200);
    lines.push(`${indent}${pid} ${STATES[state] ?? state}, cpu ${formatDuration(cpuMs)}: ${command}`);
    for (const child of members) if (child.parent === pid) draw(child, `${indent}  `);
  }
  for (const member of members) if (!pids.has(member.parent)) draw(member, '');
  if (members.length > lines.length) lines.push(`and ${members.length - lines.length} more`);
  return lines.join('\n');
}
