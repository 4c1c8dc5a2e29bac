import { quoted } from '../../bus/quoted.ts';
import type { Result } from '../../bus/verbs.ts';
import type { Entry } from '../../record/trail.ts';
import { align } from '../../report/columns.ts';
import { oneLine, shellQuote } from '../../text/format.ts';

/** Only our own headings start at the margin, so nobody's text can pass for another entry. */
const GUTTER = '  | ';

export function entryLines(entry: Entry, mark = receiptOf(entry)): string {
  const { id, at, identity, from, kind, text, note } = entry;
  const author = identity === 'agent' ? `step ${from}` : from;
  const time = new Date(at).toTimeString().slice(0, 8);
  const heading = oneLine(`#${id} ${time} ${author} ${deedOf(entry)}${mark ? ` (${mark})` : ''}`);
  if (kind === 'stop' || kind === 'skip') return heading;
  return `${heading}\n${quoted([text, note].filter(Boolean).join('\n'), GUTTER)}`;
}

function deedOf({ kind, to, replyTo, step, decision, cites, verb, code, times = 1, text }: Entry): string {
  switch (kind) {
    case 'message':
      return `to ${to}${replyTo ? `, in reply to #${replyTo}` : ''}`;
    case 'question':
      return `raised ${decision} for ${step}`;
    case 'decision':
      return `decided ${decision} for ${step}`;
    case 'step':
      return `added step ${step}, citing #${cites}`;
    case 'refusal':
      return `was refused ${verb === '?' ? '' : verb} [${code}]${times > 1 ? ` ${times} times` : ''}`;
    case 'stop':
    case 'skip':
      return text;
  }
}

function receiptOf({ receipts }: Entry): string | undefined {
  return receipts
    ?.map(({ recipient, deliveredAt, readAt }) => {
      const state = readAt ? 'read' : deliveredAt ? 'delivered' : 'waiting';
      return receipts.length > 1 ? `${recipient}: ${state}` : state;
    })
    .join(', ');
}

export function decisionLines(decision: Result<'inbox'>['decisions'][number]): string {
  const { id, step, kind, question, options, freeText, testDiff } = decision;
  const choices = [...options.map(shellQuote), ...(freeText ? ["'YOUR ANSWER'"] : [])];
  return [
    oneLine(`${id}: step ${step} (${kind})`),
    quoted([question, testDiff?.trimEnd()].filter(Boolean).join('\n\n'), GUTTER),
    ...choices.map((choice) => `  proofrun decide ${id} ${choice.startsWith('-') ? '-- ' : ''}${choice}`),
  ].join('\n');
}

export function agentLines(agents: Result<'agents'>['agents']): string {
  if (agents.length === 0) return '';
  const rows = [
    ['STEP', 'ROLE', 'AGENT', 'STATUS'],
    ...agents.map(({ step, role, agent, status, phase }) =>
      [step, role ?? '-', agent ?? '-', phase ? `${status} (${phase})` : status].map(oneLine),
    ),
  ];
  return align(rows)
    .map((row) => row.trimEnd())
    .join('\n');
}
