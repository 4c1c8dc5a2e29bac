import { oneLine } from '../text/format.ts';
import { sortOut } from './checks/checks.ts';
import { occurrencesIn } from './checks/occurrences.ts';
import type { Draft } from './draft.ts';
import { ticksOf } from './landmarks.ts';
import { textOf, warn } from './markdown.ts';
import { listed, markersIn, type Marker } from './markers.ts';
import { kindOf, leavesTestsFailing, needsApproval } from './nature.ts';
import { pathsIn } from './paths.ts';
import type { PlanStep } from './plan.ts';

const LONGEST_TITLE = 120;

/** All that a step says of itself, and the files that it names. Its id and its place depend on the other steps. */
export function describeStep(draft: Draft, explicit: boolean): { step: PlanStep; named: string[] } {
  const { page, blocks, under } = draft;
  const markers = markersOf(draft, explicit);
  const title = oneLine(
    markers.reduce((text, { written }, index) => (index < 50 ? text.replace(written, '') : text), draft.title),
  );
  const { checks, left } = sortOut(explicit ? [] : (draft.commands ?? occurrencesIn(blocks, expectedOf(draft))));
  const paths = draft.files ? { named: draft.files, modified: draft.files } : pathsIn(blocks);
  // A step that was given a check is work to be checked, whatever its title sounds like.
  const infers = !markers.some(({ key, value }) => key === 'accept' && value !== '');
  const step: PlanStep = {
    id: '',
    title: shortened(title),
    text: under ? `${under}\n\n${textOf(page, draft)}` : textOf(page, draft),
    file: page.file,
    line: draft.start + 1,
    after: [],
    checks,
    left,
    acceptFiles: [],
    modifies: distinct(paths.modified),
    done: draft.done,
    kind: draft.kind ?? (infers ? kindOf(title, blocks[0]) : 'work'),
    approval: needsApproval(title),
    testsFirst: infers && (draft.testsFirst ?? leavesTestsFailing(blocks)),
    agent: undefined,
    role: undefined,
    on: undefined,
    ticks: ticksOf(draft),
  };
  if (markers.length === 0) return { step, named: paths.named };
  obey(step, markers);
  return { step, named: step.modifies.concat(paths.named) };
}

/** A box under "Verification" is there to verify, though all that it says is "Run". */
function expectedOf({ blocks: [first] }: Draft): 'verify' | undefined {
  return first?.kind === 'item' &&
    /\b(verif(y|ication)|validat(e|ion))\b/i.test(first.heading?.text.slice(0, 200) ?? '')
    ? 'verify'
    : undefined;
}

/** What markers say outweighs what was read from the wording, and comes first. */
function obey(step: PlanStep, markers: Marker[]): void {
  const accepted: string[] = [];
  const declared: string[] = [];
  for (const { key, value } of markers) {
    if (key === 'accept' && value) accepted.push(value);
    else if (key === 'accept-file' && value) step.acceptFiles.push(value);
    else if (key === 'modify') for (const path of listed(value)) declared.push(path.replace(/^\.\//, ''));
    else if (key === 'manual') step.kind = 'manual';
    else if (key === 'approval') step.approval = true;
    else if (key === 'tests-first') step.testsFirst = true;
    else if (key === 'agent' || key === 'role' || key === 'on') step[key] = value;
  }
  step.checks = distinct(accepted.concat(step.checks));
  step.modifies = distinct(declared.concat(step.modifies));
}

function distinct(values: string[]): string[] {
  return values.length < 2 ? values.slice() : [...new Set(values)];
}

function shortened(title: string): string {
  if (title.length <= LONGEST_TITLE) return title;
  return `${title
    .slice(0, LONGEST_TITLE - 1)
    .toWellFormed()
    .trimEnd()}…`;
}

/** Another tool's plan may be given checks and tags, but its `role: admin` is just code. */
function markersOf({ page, blocks, id }: Draft, explicit: boolean): Marker[] {
  return markersIn(page, blocks).filter(({ key = '', value, written, at, apart, misspelt }) => {
    if (explicit) return key !== '' && (key !== 'id' || value === id);
    const isMeant = apart && (misspelt ? key.startsWith('accept') : key === 'after' || key === 'agent');
    if (isMeant) warn(page, at.line - 1, `${written} is read as text in this dialect`);
    return !misspelt && (written.startsWith('[') || (apart && /^(accept|modify)/.test(key)));
  });
}
