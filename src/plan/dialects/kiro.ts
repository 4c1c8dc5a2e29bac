import type { Dialect } from '../draft.ts';
import { warn, type Block, type Page } from '../markdown.ts';
import { boxesOf, declaredNeeds, idOf, leafBoxes, membersOf, mostBoxes, type Leaf } from './boxes.ts';

const NEEDS = /^[_*]*(?:depends(?: on)?|dependencies|依存|依赖)[_* ]*[:：][_* ]*(.*)/gim;

export const kiro: Dialect = {
  name: 'kiro',
  steps: 'boxes such as "- [ ] 1.1 Title"',
  fit(page) {
    if (!mostBoxes(page, /^\W*\d/)) return page.file.includes('/.kiro/') && mostBoxes(page, /^/) ? 'likely' : undefined;
    const hasReferences = page.blocks.some(({ text }) =>
      /^[_*]+(requirements?|要件|需求|요구사항|depends|boundary)[_*]*[:：]/i.test(text),
    );
    if (hasReferences || page.file.includes('/.kiro/') || wavesFence(page)) return 'sure';
    const hasGroups = boxesOf(page).some(
      (box, index, boxes) =>
        /^\W*\d+(?![.]?\d)/.test(box.text) && boxes[index + 1] && idOf(boxes[index + 1]!)?.startsWith(`${idOf(box)}.`),
    );
    return hasGroups ? 'likely' : undefined;
  },
  read: (pages) => pages.flatMap(steps),
};

function steps(page: Page): Leaf[] {
  const leaves = leafBoxes(page, { byNumber: true });
  const needs = declaredNeeds(leaves, NEEDS);
  const hasWaves = followWaves(page, leaves);
  // Usually `_Depends_` only adds to the order. A plan that gives it for most steps, or says "none", means it as the whole graph.
  const isWhole =
    !hasWaves && (needs.size > leaves.length / 2 || [...needs.values()].some((list) => list.length === 0));
  for (const [leaf, list] of needs) leaf[isWhole ? 'after' : 'alsoAfter'] = list;
  return leaves;
}

function wavesFence(page: Page): Block | undefined {
  return page.blocks.find(
    ({ kind, text, parent }) => kind === 'fence' && !parent && /^\s*\{/.test(text) && /"waves"\s*:/.test(text),
  );
}

function followWaves(page: Page, leaves: Leaf[]): boolean {
  const fence = wavesFence(page);
  if (!fence) return false;
  const waves = parseWaves(fence.text);
  if (!waves) {
    warn(page, fence.start, 'these waves cannot be read, so the steps run in document order');
    return false;
  }
  const members = membersOf(leaves);
  const stages = new Map<Leaf, number>();
  const nudge = 1 / (2 * leaves.length + 2);
  waves.forEach((ids, wave) => {
    for (const id of new Set(ids)) {
      if (!members.has(id)) warn(page, fence.start, `the waves name "${id}", which is not a step`);
      members
        .get(id)
        ?.forEach((leaf, place) =>
          stages.set(leaf, leaf.id === id ? wave : (stages.get(leaf) ?? wave + place * nudge)),
        );
      members.set(id, []);
    }
  });
  // A step that no wave lists runs alone, after everything that is above it in the document.
  let latest = -1;
  for (const leaf of leaves) {
    leaf.stage = stages.get(leaf) ?? latest + nudge;
    latest = Math.max(latest, leaf.stage);
  }
  return true;
}

function parseWaves(json: string): string[][] | undefined {
  try {
    // As a number, the id 1.10 would become 1.1.
    const quoted = json.replace(/"(?:\\.|[^"\\])*"|\d[\d.]*/g, (token) =>
      token.startsWith('"') ? token : `"${token}"`,
    );
    const { waves } = JSON.parse(quoted) as {
      waves: { id?: string; wave?: string; tasks: (string | { id: string })[] }[];
    };
    return waves
      .toSorted((a, b) => Number(a.id ?? a.wave) - Number(b.id ?? b.wave) || 0)
      .map(({ tasks }) => tasks.map((task) => (typeof task === 'string' ? task : task.id).replace(/[.*]+$/, '')));
  } catch {
    return undefined;
  }
}
