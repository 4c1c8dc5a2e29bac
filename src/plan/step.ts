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
  const { page, blocks } = draft;
  const markers = markersOf(draft, explicit);
  const values = (key: Marker['key']): string[] =>
    markers.filter((marker) => marker.key === key).map(({ value }) => value);
  const title = oneLine(markers.slice(0, 50).reduce((text, { written }) => text.replace(written, ''), draft.title));
  const accepted = values('accept').filter(Boolean);
  const found = sortOut(explicit ? [] : (draft.commands ?? occurrencesIn(blocks)));
  const paths = draft.files ? { named: draft.files, modified: draft.files } : pathsIn(blocks);
  const declared = values('modify')
    .flatMap(listed)
    .map((path) => path.replace(/^\.\//, ''));
  // A step that was given a check is work to be checked, whatever its title sounds like.
  const infers = accepted.length === 0;
  const step: PlanStep = {
    id: '',
    title:
      title.length > LONGEST_TITLE
        ? `${title
            .slice(0, LONGEST_TITLE - 1)
            .toWellFormed()
            .trimEnd()}…`
        : title,
    text: [draft.under, textOf(page, draft)].filter(Boolean).join('\n\n'),
    file: page.file,
    line: draft.start + 1,
    after: [],
    checks: [...new Set([...accepted, ...found.checks])],
    left: found.left,
    acceptFiles: values('accept-file').filter(Boolean),
    modifies: [...new Set([...declared, ...paths.modified])],
    done: draft.done,
    kind: values('manual').length > 0 ? 'manual' : (draft.kind ?? (infers ? kindOf(title) : 'work')),
    approval: values('approval').length > 0 || needsApproval(title),
    testsFirst: values('tests-first').length > 0 || (infers && (draft.testsFirst ?? leavesTestsFailing(blocks))),
    agent: values('agent').at(-1),
    role: values('role').at(-1),
    on: values('on').at(-1),
    ticks: ticksOf(draft),
  };
  return { step, named: [...declared, ...paths.named] };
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
