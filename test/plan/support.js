import { readPlan } from '../../src/plan/read.ts';

/** In these tests ´ stands for a backtick, which a template literal cannot hold unescaped. */
export function markdown(text) {
  return text.replace(/^\n/, '').replaceAll('´', '`');
}

export function read(text, { dialect, path = '/work/plan.md' } = {}) {
  return readPlan([{ path, text: markdown(text) }], dialect);
}

/** Each step's id with those it waits for, as `'a b'`. */
export function graph(plan) {
  return Object.fromEntries(plan.steps.map(({ id, after }) => [id, after.toSorted().join(' ')]));
}

export function warnings(plan) {
  return plan.warnings.map(({ line, message }) => `${line}: ${message}`);
}

export function refusal(text, options) {
  try {
    read(text, options);
  } catch (error) {
    const { at, hint } = error.details;
    return { message: error.message, at: at && `${at.line}:${at.column}`, hint };
  }
  throw new Error('the plan was not refused');
}
