import { blocksFrom, sectionEnd, warn, type Block, type Page } from '../markdown.ts';
import type { PlanStep } from '../plan.ts';
import { sortOut } from './checks.ts';
import { occurrencesIn } from './occurrences.ts';
import { isBareCommand } from './sentences.ts';

const MOST = 30;

export function validationHeading(page: Page): Block | undefined {
  return page.blocks.find(({ kind, text }) => kind === 'heading' && /^\W*validation commands\b/i.test(text));
}

/** Gives every working step the commands of the plan's "Validation Commands" section. */
export function addValidation(page: Page, steps: PlanStep[]): void {
  const heading = validationHeading(page);
  if (!heading) return;
  const blocks = blocksFrom(page, heading, sectionEnd(page, heading)).slice(1).map(withBackticks);
  const { checks, left } = sortOut(occurrencesIn(blocks, 'declared'));
  if (checks.length > MOST)
    warn(
      page,
      heading.start,
      `only the first ${MOST} validation commands run after every step; the others run after the last`,
    );
  const working = steps.filter(({ kind, testsFirst }) => kind !== 'manual' && !testsFirst);
  checks.forEach((command, place) => {
    const first = place < MOST ? creator(command, working) : working.length - 1;
    for (const step of working.slice(first)) {
      if (!step.checks.includes(command)) step.checks.push(command);
      if (step.left.length > 0) step.left = step.left.filter((entry) => entry.command !== command);
    }
    if (first > 0) working[0]?.left.push({ command, reason: `not until step ${working[first]?.id}` });
  });
  if (steps[0]) steps[0].left = steps[0].left.concat(left);
}

/** Such a section may list its commands bare. */
function withBackticks(block: Block): Block {
  if (block.kind === 'fence') return block;
  const lines = block.text.split('\n').map((line) => (isBareCommand(line.trim()) ? `\`${line.trim()}\`` : line));
  return { ...block, text: lines.join('\n') };
}

/** A command cannot pass before the step that creates a path which it names. */
function creator(command: string, steps: PlanStep[]): number {
  const paths = command.match(/(?<![\w$-])\w[\w.-]*(?:\/\w[\w.-]*)+/g) ?? [];
  const firsts = paths.slice(0, 10).map((path) => {
    const first = steps.findIndex(({ text }) => text.includes(path));
    const line = steps[first]?.text.split('\n').find((each) => each.includes(path)) ?? '';
    return /\b(create|new|add)\b/i.test(line) ? first : 0;
  });
  return Math.max(0, ...firsts);
}
