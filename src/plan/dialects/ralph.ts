import { Refusal } from '../../text/refusal.ts';
import type { Dialect, Draft } from '../draft.ts';
import { placeOf } from '../markdown.ts';
import { listSteps } from './native.ts';

/** radioactive-ralph: native lists, with the id and the dependencies in a JSON fence. */
export const ralph: Dialect = {
  name: 'ralph',
  steps: 'list items such as "1. Title `accept: npm test`"',
  explicit: true,
  fit: (page) => (page.blocks.some(({ language }) => language === 'ralph-task') ? 'sure' : undefined),
  read: (pages) => pages.flatMap(listSteps).map(withMetadata),
};

function withMetadata(draft: Draft): Draft {
  const fence = draft.blocks.find(({ language }) => language === 'ralph-task');
  if (!fence) return draft;
  const { id = draft.id, after } = parse(fence.text) ?? { id: null };
  if ((id !== undefined && !isName(id)) || (after !== undefined && !(Array.isArray(after) && after.every(isName)))) {
    throw new Refusal('this ralph-task block cannot be read', {
      at: placeOf(draft.page, fence.start),
      hint: 'It holds one JSON object, such as {"id": "api", "after": ["model"]}.',
    });
  }
  const at = placeOf(draft.page, fence.start + 1);
  return { ...draft, id, after: after?.map((name) => ({ id: name, at })) ?? draft.after };
}

function isName(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== '';
}

function parse(json: string): { id?: unknown; after?: unknown } | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
