import { namesRunner, type Census } from '../census/census.ts';
import { count } from '../text/format.ts';
import { abridge } from '../text/refusal.ts';
import { isGreen, type Tried } from './trials.ts';

const ran = (census: Census | undefined) => (census ? census.passed + census.failed : 0);

export function testsThat(status: Census['tests'][string], { census }: Tried): string[] {
  return Object.keys(census?.tests ?? {}).filter((name) => census!.tests[name] === status);
}

/** How a check's tests fell short of what ran before, if they did. */
export function testsLost(before: Tried, after: Tried): string | undefined {
  const [was, now] = [before.census, after.census];
  if (isGreen(after) && now?.complete === false) return 'its test runner stopped before it had finished';
  if (ran(now) === 0) {
    if (ran(was) > 0) return `no test ran, where ${count(ran(was), 'test')} ran before`;
    // A gate that was empty and green already says nothing either way.
    const isRunner = now !== undefined || namesRunner(after.command);
    return isGreen(after) && isRunner && (!isGreen(before) || after.check.required) ? 'no test ran' : undefined;
  }
  const skipped = testsThat('skipped', after).filter((name) => (was?.tests[name] ?? 'skipped') !== 'skipped');
  if (skipped.length > 0) return `${count(skipped.length, 'test')} turned to skips (${abridge(skipped, 5)})`;
  if (ran(now) >= ran(was)) return undefined;
  const gone = Object.keys(was!.tests).filter((name) => !Object.hasOwn(now!.tests, name));
  const which = gone.length > 0 ? ` (gone: ${abridge(gone, 5)})` : '';
  return `${count(ran(now), 'test')} ran, where ${ran(was)} ran before${which}`;
}

/** For a check that is red on both trees: how it has got worse, if it has. */
export function worsening(before: Tried, after: Tried): string | undefined {
  const stopsShort = after.notRun === 'setup' || (after.status !== before.status && after.status !== 'failed');
  if (stopsShort) return 'it no longer runs to its end';
  if (!before.census || !after.census) return undefined;
  const newly = testsThat('failed', after).filter((name) => before.census!.tests[name] !== 'failed');
  if (newly.length > 0) return `newly failing: ${abridge(newly, 5)}`;
  const more = after.census.failed - before.census.failed;
  return more > 0 ? `${count(more, 'more test')} failed` : undefined;
}

/** Tests that failed before and pass now. */
export function testsMended(before: Tried, after: Tried): string[] {
  return testsThat('passed', after).filter((name) => before.census?.tests[name] === 'failed');
}

export function hasNewlyPassing(before: Tried, after: Tried): boolean {
  return testsMended(before, after).length > 0 || (after.census?.passed ?? 0) > (before.census?.passed ?? 0);
}

/** The check, or the tests that it asks for, are not in this tree. */
export function foundNothing(tried: Tried): boolean {
  return (
    tried.status === 'cannot-start' || (isGreen(tried) && tried.census?.complete === true && ran(tried.census) === 0)
  );
}
