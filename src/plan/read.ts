import { oneLine } from '../text/format.ts';
import { Refusal, suggest } from '../text/refusal.ts';
import { native } from './dialects/native.ts';
import { assignIds } from './ids.ts';
import { ticksOf } from './landmarks.ts';
import { parsePage, textOf } from './markdown.ts';
import { listed, markersIn } from './markers.ts';
import { orderSteps } from './order.ts';
import type { Plan, PlanStep, Source } from './plan.ts';

export function readPlan(sources: Source[], dialect = 'native'): Plan {
  if (dialect !== 'native') throw new Refusal(`unknown dialect "${dialect}"`, { hint: suggest(dialect, ['native']) });
  const pages = sources.map(parsePage);
  const drafts = native.read(pages);
  if (drafts.length === 0) throw new Refusal('the plan is empty: it has no steps');
  const steps = drafts.map((draft): PlanStep => {
    const markers = markersIn(draft.page, draft.blocks);
    const values = (key: string): string[] => markers.filter((marker) => marker.key === key).map(({ value }) => value);
    return {
      id: '',
      title: oneLine(
        markers.reduce((title, { key, written }) => (key ? title.replace(written, '') : title), draft.title),
      ),
      text: textOf(draft.page, draft),
      file: draft.page.file,
      line: draft.start + 1,
      after: [],
      checks: values('accept'),
      left: [],
      acceptFiles: values('accept-file'),
      modifies: values('modify').flatMap(listed),
      done: draft.done,
      kind: values('manual').length > 0 ? 'manual' : 'work',
      approval: values('approval').length > 0,
      testsFirst: values('tests-first').length > 0,
      agent: values('agent')[0],
      role: values('role')[0],
      on: values('on')[0],
      ticks: ticksOf(draft),
    };
  });
  const ids = assignIds(
    drafts,
    steps.map(({ title }) => title),
    true,
  );
  const edges = orderSteps(drafts, ids, true);
  steps.forEach((step, index) =>
    Object.assign(step, { id: ids[index], after: edges[index]?.map((other) => ids[other]) }),
  );
  const prose = pages.flatMap((page) =>
    page.blocks.filter((block) => !block.parent && block.kind !== 'item').map((block) => textOf(page, block)),
  );
  return {
    dialect,
    title: pages[0]?.blocks.find(({ kind }) => kind === 'heading')?.text ?? '',
    context: prose.join('\n\n'),
    steps,
    warnings: pages.flatMap(({ warnings }) => warnings),
  };
}
