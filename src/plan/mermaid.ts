import { oneLine } from '../text/format.ts';
import type { Plan, PlanStep } from './plan.ts';

const SHAPES: Record<PlanStep['kind'], [string, string]> = {
  work: ['[', ']'],
  checkpoint: ['{{', '}}'],
  manual: ['([', '])'],
};

export function mermaid({ steps }: Plan): string {
  // Nodes get names of our own, since an id such as `end` is a keyword to Mermaid.
  const nodes = new Map(steps.map(({ id }, index) => [id, `s${index + 1}`]));
  const lines = steps.map(({ id, title, kind, done }) => {
    const [open, close] = SHAPES[kind];
    return `${nodes.get(id)}${open}"${escaped(`${id}: ${title}`)}"${close}${done ? ':::done' : ''}`;
  });
  for (const { id, after } of steps) for (const other of after) lines.push(`${nodes.get(other)} --> ${nodes.get(id)}`);
  if (steps.some(({ done }) => done)) lines.push('classDef done stroke-dasharray: 4 4');
  return ['flowchart TD', ...lines].join('\n  ');
}

function escaped(label: string): string {
  return oneLine(label.replaceAll('`', '')).replace(/["#%&<>\\$*_]/g, (character) => `#${character.charCodeAt(0)};`);
}
