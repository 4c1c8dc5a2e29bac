import { oneLine } from '../text/format.ts';
import { Refusal } from '../text/refusal.ts';
import { addValidation } from './checks/validation.ts';
import { detectDialect, dialectNamed } from './detect.ts';
import { native } from './dialects/native.ts';
import type { Dialect, Draft } from './draft.ts';
import { assignIds } from './ids.ts';
import { placeOf, type Page } from './markdown.ts';
import { orderSteps } from './order.ts';
import { parsePage } from './parse.ts';
import type { Plan, Source } from './plan.ts';
import { separateSharedFiles } from './shared-files.ts';
import { describeStep } from './step.ts';
import { warnOfStrays } from './strays.ts';

/** Reads one or more files as one plan, or throws a Refusal. */
export function readPlan(sources: Source[], dialectName?: string): Plan {
  const pages = sources.map(parsePage);
  const first = pages[0]!;
  const dialect = dialectName === undefined ? detectDialect(pages) : dialectNamed(dialectName);
  const explicit = dialect.explicit ?? false;
  const drafts = dialect.read(pages);
  if (drafts.length === 0) refuseEmpty(first, dialect);

  const described = drafts.map((draft) => describeStep(draft, explicit));
  const steps = described.map(({ step }) => step);
  const ids = assignIds(
    drafts,
    steps.map(({ title }) => title),
    explicit,
  );
  const edges = orderSteps(drafts, ids, explicit);
  // The author of a native plan knows that conflicts are merged, and gets the order that was asked for.
  if (dialect !== native)
    separateSharedFiles(
      edges,
      described.map(({ named }) => named),
    );
  steps.forEach((step, index) => {
    step.id = ids[index]!;
    step.title ||= step.id;
    step.after = edges[index]!.map((other) => ids[other]!);
  });
  if (!explicit) addValidation(first, steps);

  const context = pages.map((page) => {
    const own = drafts.filter((draft) => draft.page === page);
    const taken = linesOf(page, own);
    warnOfStrays(page, own, taken, dialect);
    return proseOf(page, taken);
  });
  const heading = first.blocks.find(({ level, start }) => level === 1 && start < drafts[0]!.start);
  return {
    dialect: dialect.name,
    title: oneLine(heading?.text ?? first.file.replace(/^.*\/|\.md$/gi, '')),
    context: context.join('\n\n'),
    steps,
    warnings: pages.flatMap(({ warnings }) => warnings.toSorted((a, b) => a.line - b.line)),
  };
}

function refuseEmpty(page: Page, dialect: Dialect): never {
  const [problem] = page.warnings;
  throw new Refusal('the plan is empty: it has no steps', {
    at: placeOf(page, problem ? problem.line - 1 : 0),
    hint: problem ? `Note that ${problem.message}.` : `The steps of a ${dialect.name} plan are ${dialect.steps}.`,
  });
}

function linesOf(page: Page, drafts: Draft[]): Uint8Array {
  const taken = new Uint8Array(page.lines.length);
  for (const { start, end } of drafts) taken.fill(1, start, end);
  return taken;
}

/** Whatever is not a step, without what tells another tool how to run the plan. */
function proseOf(page: Page, taken: Uint8Array): string {
  return page.lines
    .filter((line, index) => !taken[index] && !/REQUIRED SUB-SKILL|^\s*@\S*get-shit-done\//.test(line))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
