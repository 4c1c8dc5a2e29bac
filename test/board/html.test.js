import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { filledWith, lab, night, report, step } from '../report/samples.js';
import { planProject } from '../support/plan.js';
import { project } from '../support/project.js';
import { overflowOf, region, sharedBrowser, textOf } from './support.js';

const visit = sharedBrowser();

async function written(repo, ...source) {
  const { code, stdout } = await repo.run(['report', ...source, '--format', 'html']);
  expect(code).toBe(0);
  const file = join(repo.base, 'report.html');
  writeFileSync(file, stdout);
  return pathToFileURL(file).href;
}

const saved = (document) => written(project({ 'r.json': JSON.stringify(document) }, { git: false }), 'r.json');

test('a run opens with what qualifies it, and then the three answers in order', async (context) => {
  const page = await visit(context, await saved({ ...night(), caveat: 'It ran out of money.', scope: 'api' }));
  expect(await page.title()).toBe('Failed: Add refunds · proofrun');
  const text = await textOf(page.getByRole('main'));
  expect(text).toMatch(
    /Caveat It ran out of money\. Note Agents ran without a sandbox\. Scope api What needs you 3 steps .*migrate.*api.*rounding.* What you can trust 1 of 7 .* Where the time and money went 21m 0s and \$4\.10/,
  );
  const needs = region(page, 'Needs you');
  expect(await textOf(needs)).toContain('expected 201, got 500');
  expect(await needs.locator('mark').allInnerTexts()).toEqual(['3', '2']);
  expect(await page.getByRole('textbox').count()).toBe(0);

  await region(page, 'Graph').getByRole('link', { name: 'api, failed' }).click();
  expect(await textOf(region(page, 'Evidence'))).toContain('npm run e2e exit 1 after 1.2s POST /refunds');
});

test.for(['stopped', 'abandoned', 'failed'])('a %s run never says that nothing needs you', async (outcome, context) => {
  const page = await visit(context, await saved(report({ outcome, steps: [step('a', 'passed')] })));
  expect(await textOf(page.getByRole('article', { name: 'What needs you' }))).toContain('The run itself');
});

test('a recorded run has its phases, and none of its prompts or transcripts', async (context) => {
  const plan = 'Private context.\n\n1. One `id: a` `accept: test -f a`\n';
  const repo = planProject({ plan, agent: { a: 'echo Private thought; touch a' } });
  await repo.runPlan();
  const page = await visit(context, await written(repo));
  expect(await textOf(region(page, 'Timeline'))).toMatch(/turns checks/);
  expect(await page.content()).not.toContain('Private');
});

test('a failed gate says why it matters, and a matrix is a table of targets by gates', async (context) => {
  const page = await visit(context, await saved(lab()));
  expect(await textOf(region(page, 'Needs you'))).toContain('Why it matters: A board was bricked.');
  expect(await textOf(page.getByRole('row', { name: /^feather/ }))).toBe('feather ✗ failed 1.2s - skipped 1.2s');
});

test('without scripts it is still the whole report, as text', async (context) => {
  const page = await visit(context, await saved(night()), { javaScriptEnabled: false });
  expect(await textOf(page.locator('body'))).toMatch(/Failed: Add refunds.*without a sandbox.*expected 201/);
});

test('markup in any field stays text, on the run and on a step', async (context) => {
  const markup = `</script></pre></title><!--<img src=x onerror="document.title='ran'">%/?#[a](javascript:0)`;
  const url = await saved(filledWith(markup));
  const [page, plain] = [await visit(context, url), await visit(context, url, { javaScriptEnabled: false })];
  expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe(markup);
  const planted = (each) => each.locator('img, a:not([href^="#/"])').count();
  expect([await planted(page), await planted(plain)]).toEqual([0, 0]);
  await region(page, 'Needs you').getByRole('link').click();
  expect(await textOf(region(page, 'Evidence'))).toContain(`Postmortem ${markup}`);
  expect(await planted(page)).toBe(0);
});

test('a test diff hides nothing: not a character that reorders it, nor what came before a cut', async (context) => {
  const head = 'diff --git a/t.js b/t.js\n--- a/t.js\n+++ b/t.js\n';
  const steps = [
    step('a', 'unverified', { testDiff: `${head}@@ -1 +1 @@\n-check(1)\n+check(\u202e1)\n` }),
    step('b', 'unverified', { testDiff: `${head}@@ -1,9 +1,9 @@\n-check(2)\n(90 more characters: see the commit)` }),
  ];
  const page = await visit(context, await saved(report({ steps })));
  expect(await textOf(region(page, 'Needs you'))).toMatch(/check\(U\+202E1\).*check\(2\) \(90 more characters/);
});

test('it follows the system into the dark, and can be told otherwise', async (context) => {
  const page = await visit(context, await saved(night()), { colorScheme: 'dark' });
  const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.documentElement).backgroundColor)));
  expect(await red()).toBeLessThan(40);
  await page.getByRole('button', { name: 'Use the light theme' }).click();
  expect(await red()).toBeGreaterThan(220);
});

test('500 steps can be seen, filtered and walked with the keyboard, on a phone too', async (context) => {
  const steps = Array.from({ length: 500 }, (_, at) =>
    step(`s${at}`, at === 250 ? 'failed' : 'proven', {
      after: at < 5 ? [] : [...new Set([`s${at - 5}`, `s${((at * 7919) % 499) % at}`])],
      startedAt: new Date(at * 1000).toISOString(),
      ms: 1000,
    }),
  );
  const url = await saved(report({ kind: 'run', startedAt: new Date(0).toISOString(), ms: 500_000, steps }));
  const page = await visit(context, url, { viewport: { width: 360, height: 700 } });
  expect([await page.locator('#graph a').count(), await page.locator('#timeline a').count()]).toEqual([500, 500]);
  expect(await page.locator('#graph a[tabindex="0"]').count()).toBe(1);
  await page.getByLabel('Names and links').check();
  expect([await page.locator('#graph .node').count(), await overflowOf(page)]).toEqual([500, 0]);

  await page.getByLabel('Filter').fill('FAILED');
  expect(await textOf(page.locator('#steps tbody'))).toBe('✗ failed s250 1.0s');

  await page.locator('#timeline a').first().focus();
  for (const key of ['End', 'ArrowUp', 'Enter']) await page.keyboard.press(key);
  await page.locator('.crumbs').waitFor();
  expect(await page.locator('h1').innerText()).toBe('s498');
});

test('a table of 1,000 gates comes in two parts, and its filter looks through both', async (context) => {
  const steps = Array.from({ length: 1000 }, (_, at) => step(`g${at}`, 'passed'));
  const page = await visit(context, await saved(report({ steps })));
  const rows = page.locator('#steps tbody tr');
  expect(await rows.count()).toBe(600);
  await page.getByLabel('Filter').fill('g999');
  expect(await textOf(page.locator('#steps tbody'))).toBe('✓ passed g999 0ms');
  await page.getByLabel('Filter').fill('');
  await page.getByText('Show more (400 left)').click();
  expect(await rows.count()).toBe(1000);
});
