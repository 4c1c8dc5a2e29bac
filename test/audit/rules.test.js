import { expect, test } from 'vitest';
import { project } from '../support/project.js';

const VITEST = "import { test, it, describe, beforeEach, expect, vi } from 'vitest';\n";
const NODE = "import { test, describe, it, before } from 'node:test';\n";
const PLAYWRIGHT = "import { test, expect } from '@playwright/test';\n";
const HELPERS = `
  export const LONG = 2 * 15_000;
  export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  export async function waitFor(check, timeoutMs = 10_000, intervalMs = 50) {}
  export async function waitUntil(check, { interval = 60_000, timeout = 1000 } = {}) {}
  export async function settled(check, seconds) {
    const end = Date.now() + seconds * 1000;
    while (Date.now() < end) await sleep(10);
  }`;
const USE = "import { LONG, sleep, waitFor, waitUntil, settled } from './helpers.js';\n";

const byText = (one, other) => one.localeCompare(other);

/** Each test is titled with the rule that it breaks, or "ok". */
async function expectTitlesHold(files) {
  const { json } = await project({ 'helpers.js': HELPERS, ...files }, { git: false }).run(['audit', '--json']);
  const expected = Object.entries(files).flatMap(([file, text]) =>
    text.split('\n').flatMap((line, index) => {
      const rule = /'(wait-exceeds-timeout|tight-timeout|uncovered-deadline|unused-budget)'|\/\/ => (\S+)/.exec(line);
      return rule ? [`${file}:${index + 1} ${rule[1] ?? rule[2]}`] : [];
    }),
  );
  expect(json.unreadable).toEqual([]);
  expect(json.findings.map(({ file, line, rule }) => `${file}:${line} ${rule}`).sort(byText)).toEqual(
    expected.sort(byText),
  );
  return json;
}

test('applies the three rules at their boundaries', () =>
  expectTitlesHold({
    'a.test.js': `${VITEST}${USE}
      test('wait-exceeds-timeout', () => waitFor(f, 5000));
      test('ok', () => waitFor(f, 4999));
      test('tight-timeout', () => waitFor(f, 6000), 10_999);
      test('ok', () => waitFor(f, 6000), 11_000);
      test('tight-timeout', { timeout: 39_999 }, () => waitFor(f, LONG, capture));
      test('ok', { timeout: 40_000 }, async () => { await waitFor(f, LONG); await waitFor(f, LONG); });
      test('uncovered-deadline', async () => { await start({ timeoutMs: 30_000 }); });
      test('uncovered-deadline', async () => { const options = { timeoutMs: 150_000 }; await start(options); }, 60_000);
      test('ok', async () => { await start({ timeoutMs: 150_000 }); }, 160_000);
      test('ok', async () => { await start({ timeoutMs: 29_999 }); });
      test('ok', async () => { expect(await read()).toEqual({ timeoutMs: 150_000 }); });`,
  }));

test('resolves waits through helpers, libraries and tables', () =>
  expectTitlesHold({
    'proofrun.toml': '[audit.waits]\nsettle = 2\n',
    'tsconfig.json': '{ /* aliases */ "compilerOptions": { "paths": { "@/*": ["./*"] } } }',
    'a.test.tsx': `${VITEST}${USE}
      import { waitFor as rendered } from '@testing-library/react';
      import { setTimeout as pause } from 'node:timers/promises';
      import * as aliased from '@/helpers';
      import { waitFor as ours } from 'proofrun/testing';
      test('wait-exceeds-timeout', () => waitFor(f));
      test('ok', () => waitFor(f, 1000, 60_000));
      test('ok', () => waitUntil(f));
      test('wait-exceeds-timeout', () => waitUntil(f, { timeout: 6e3 as number }));
      test('wait-exceeds-timeout', () => settled(f, 6));
      test('wait-exceeds-timeout', () => aliased.sleep(6000));
      test('wait-exceeds-timeout', () => pause(6000));
      test('wait-exceeds-timeout', () => ours(f, { timeoutMs: 6000 }));
      test('wait-exceeds-timeout', () => rendered(f, { timeout: 6000 }));
      test('wait-exceeds-timeout', () => vi.waitFor(f, 6000));
      test('wait-exceeds-timeout', () => expect.poll(f, { timeout: 6000 }).toBe(1));
      test('wait-exceeds-timeout', () => app.settle(f, 6000));
      test('wait-exceeds-timeout', async () => { await new Promise((done) => setTimeout(() => done(), 6000)); });
      test('wait-exceeds-timeout', async () => { const ready = waitFor(f); await Promise.all([ready]); });
      test.each([[10], [6000]])('wait-exceeds-timeout', (ms) => sleep(ms));
      it.only.each([1, 2])('tight-timeout', () => sleep(6000), 7000);`,
  }));

test('stays silent about what is not a wait, and counts what it cannot resolve', async () => {
  const json = await expectTitlesHold({
    'a.test.js': `${VITEST}${USE}
      let changing = 60_000; changing = 1;
      test('ok', () => waitFor(f, changing));
      test('ok', () => waitFor(f, process.env.CI ? 60_000 : 9000));
      test('ok', () => waitFor(f), Number(process.env.LIMIT));
      test('ok', async () => { const LONG = 1; await sleep(LONG); });
      test('ok', async () => { server.on('request', async () => { await sleep(LONG); }); });
      test('ok', () => Promise.race([work(), sleep(LONG)]));
      test('ok', async () => { sleep(LONG); });
      test.skip('ok', () => sleep(LONG));
      test('ok', async () => { vi.useFakeTimers(); await sleep(LONG); });
      test('wait-exceeds-timeout', async () => { vi.useFakeTimers(); vi.useRealTimers(); await sleep(LONG); });
      describe('faked', () => {
        test('ok', () => sleep(LONG));
        beforeEach(() => { vi.useFakeTimers(); });
      });`,
  });
  expect(json).toMatchObject({ files: 1, tests: 11, unknown: { waits: 2, timeouts: 1 } });
});

test("inherits from vitest's suites, file and projects", () =>
  expectTitlesHold({
    'vitest.config.ts': `import { defineConfig } from 'vitest/config';
      export default defineConfig(() => ({ test: { testTimeout: 20_000, projects: [
        { extends: true, test: { include: ['unit/**'] } },
        { test: { include: ['*.test.js'], testTimeout: 60_000 } },
      ] } }));`,
    'unit/a.test.js': `${VITEST}
      test('ok', () => vi.waitFor(f, 19_000));
      test('wait-exceeds-timeout', () => vi.waitFor(f, 20_000));
      describe('slow', { timeout: 31_000 }, () => {
        test('ok', () => vi.waitFor(f, 30_000));
        beforeEach(() => vi.waitFor(f, 10_000)); // => wait-exceeds-timeout
      });`,
    'b.test.js': `${VITEST}test('ok', () => vi.waitFor(f, 59_000));`,
    'c.test.js': `${VITEST}vi.setConfig({ testTimeout: 100 });\ntest('wait-exceeds-timeout', () => vi.waitFor(f));`,
  }));

test("inherits from jest's setup files and mocha's options", () =>
  expectTitlesHold({
    'j/package.json': '{ "jest": { "setupFilesAfterEnv": ["<rootDir>/prepare.js"] } }',
    'j/prepare.js': 'jest.setTimeout(20_000);',
    'j/a.test.js': "test('ok', () => sleep(19_000));\ntest('wait-exceeds-timeout', () => sleep(20_000));",
    'j/b.test.js': "test('ok', () => sleep(29_000));\njest.setTimeout(30_000);",
    'm/package.json': '{ "scripts": { "test": "mocha" } }',
    'm/.mocharc.yml': 'timeout: 3s\n',
    'm/test/a.js': `
      it('ok', (done) => { setTimeout(done, 2500); });
      it('wait-exceeds-timeout', (done) => { setTimeout(done, 3000); });
      it('ok', () => sleep(9000)).timeout(0);
      it('tight-timeout', async function () { this.timeout(10_000); await sleep(9000); });
      describe('slow', function () { this.timeout('10s'); it('ok', () => sleep(9000)); });`,
    's/package.json': '{ "scripts": { "test": "nyc mocha -t 100", "slow": "npm test -- -t 9000" } }',
    's/test/a.js': "it('ok', () => sleep(8000));\nit('wait-exceeds-timeout', () => sleep(9000));",
    'w/package.json': '{ "scripts": { "test": "make test" }, "devDependencies": { "mocha": "11" } }',
    'w/test/a.js': "it('ok', () => sleep(8000));",
  }));

test('knows node:test and Playwright', () =>
  expectTitlesHold({
    'n.test.js': `${NODE}${USE}
      test('ok', () => sleep(LONG));
      test('uncovered-deadline', () => start({ timeoutMs: LONG }));
      test('ok', { timeout: 20_000 }, async (t) => {
        await t.test('wait-exceeds-timeout', () => sleep(LONG));
      });
      test('ok', { timeout: 100 }, async (t) => { t.mock.timers.enable(); await sleep(LONG); });
      before(() => sleep(LONG), { timeout: 100 }); // => wait-exceeds-timeout`,
    'playwright.config.js': "export default { timeout: 10_000, projects: [{ name: 'a', testDir: 'e2e' }] };",
    'fixtures.js': "import { test as base } from '@playwright/test';\nexport const test = base.extend({});",
    'e2e/a.spec.js': `import { test } from '../fixtures.js';
      test('wait-exceeds-timeout', async ({ page }) => { await page.waitForTimeout(10_000); });
      test('ok', async ({ page }) => { test.slow(); await page.waitForTimeout(20_000); });
      test('ok', async ({ page }) => { test.setTimeout(60_000); await page.waitForURL('/', { timeout: 20_000 }); });`,
    'e2e/b.spec.js': `${PLAYWRIGHT}
      test('wait-exceeds-timeout', () => test.step('s', () => expect(box).toBeVisible({ timeout: 15_000 })));
      test.describe('slow', () => {
        test.describe.configure({ timeout: 20_000 });
        test('ok', () => expect(box).toBeVisible({ timeout: 15_000 }));
      });`,
  }));

test('follows the ways in which a Playwright suite gives itself more time', () => {
  const long = 'await expect(box).toBeVisible({ timeout: 60_000 });';
  return expectTitlesHold({
    'e2e/fixtures.js': `${PLAYWRIGHT}export * from './shop.js';\nexport const journey = test.extend({});`,
    'e2e/shop.js': `${PLAYWRIGHT}export class Shop { open() {} async restock() { test.info().setTimeout(200_000); } }`,
    'e2e/names.spec.js': `${PLAYWRIGHT}import { journey } from './fixtures.js';
      journey('ok', async () => { journey.setTimeout(90_000); ${long} });
      journey('ok', async () => { journey.slow(); ${long} });
      test('ok', async ({}, about) => { about.setTimeout(90_000); ${long} });
      test('wait-exceeds-timeout', async () => { socket.setTimeout(90_000); ${long} });
      journey('ok', async ({ shop }) => { await shop.restock(); ${long} });
      journey('wait-exceeds-timeout', async ({ shop }) => { await shop.open(); ${long} });
      test('ok', async () => { await box.isVisible({ timeout: 60_000 }); });`,
    'e2e/fixture.spec.js': `${PLAYWRIGHT}
      const roomy = test.extend({ page: async ({ page }, use, info) => { info.setTimeout(90_000); await use(page); } });
      roomy('ok', async ({ page }) => { ${long} });
      test('wait-exceeds-timeout', async () => { ${long} });`,
    'e2e/skips.spec.js': `${PLAYWRIGHT}
      test('ok', async () => { test.skip(true, 'not yet'); ${long} });
      test('wait-exceeds-timeout', async () => { test.skip(isMobile, 'no mouse'); ${long} });
      test.describe('broken', () => { test('ok', async () => { ${long} }); test.fixme(); });`,
    'e2e/hooks.spec.js': `${PLAYWRIGHT}
      test.describe('given time by a suite within', () => {
        test.beforeEach(async () => { ${long} });
        test.describe('slow', () => { test.describe.configure({ timeout: 90_000 }); test('ok', () => {}); });
      });
      test.describe('given time by the test', () => {
        test.beforeEach(async () => { ${long} }); // => wait-exceeds-timeout
        test.afterEach(async () => { ${long} });
        test('ok', () => { test.setTimeout(61_000); });
      });`,
  });
});

test('honours a budget comment only with a reason, and only where it is needed', () =>
  expectTitlesHold({
    'a.test.js': `${VITEST}${USE}
      // budget: the server is a stub
      test('ok', () => sleep(LONG));
      test('ok', () => sleep(LONG)); // budget: likewise
      test('wait-exceeds-timeout', async () => {
        // budget: this one only
        await sleep(LONG);
        await sleep(6000);
      });
      test('unused-budget', () => sleep(1)); // budget: stale
      test('ok', () => {}); /* budget: */ // => budget-without-reason
      test('ok', () => log('// budget: only text'));`,
  }));

test('is silent on a wait that is never reached', () =>
  expectTitlesHold({
    'a.test.js': `${VITEST}${USE}
      const OFF = true;
      const never = test.skipIf(OFF);
      const rest = async (quick) => { if (quick) return; await sleep(9000); };
      test('ok', async (ctx) => { ctx.skip(); await sleep(9000); });
      test('ok', async ({ skip }) => { skip('not today'); await sleep(9000); });
      test('ok', async ({ skip }) => { skip(OFF, 'not today'); await sleep(9000); });
      test('wait-exceeds-timeout', async ({ skip }) => { skip(process.env.CI); await sleep(9000); });
      test('wait-exceeds-timeout', async (ctx) => { if (process.env.CI) ctx.skip(); await sleep(9000); });
      test('wait-exceeds-timeout', async (ctx) => { await sleep(9000); ctx.skip(); });
      test('wait-exceeds-timeout', async () => { cursor.skip(); await sleep(9000); });
      test.skipIf(true)('ok', () => sleep(9000));
      test.runIf(false).each([1])('ok', () => sleep(9000));
      never('ok', () => sleep(9000));
      test.todo('ok', () => sleep(9000));
      describe.skipIf(OFF)('off', () => { it('ok', () => sleep(9000)); });
      describe('off', () => { beforeEach((ctx) => ctx.skip()); it('ok', () => sleep(9000)); });
      test.skipIf(false)('wait-exceeds-timeout', () => sleep(9000));
      test.runIf(process.env.CI)('wait-exceeds-timeout', () => sleep(9000));
      test('ok', async () => { return; await sleep(9000); });
      test('ok', async () => { throw new Error('later'); await sleep(9000); });
      test('ok', async () => { if (OFF) { log(); return; } await sleep(9000); });
      test('ok', async () => { !OFF && (await sleep(9000)); });
      test('ok', () => rest(true));
      test('wait-exceeds-timeout', () => rest(false));
      test('wait-exceeds-timeout', async () => { if (process.env.CI) return; await sleep(9000); });
      test('wait-exceeds-timeout', async () => {
        const seen = { ready: false };
        start(seen);
        if (!seen.ready) throw new Error('not ready');
        await sleep(9000);
      });`,
    'b.test.js': `import { describe, it, before } from 'mocha';\n${USE}
      it('ok', async function () { this.skip(); await sleep(9000); });
      describe('off', () => { before(function () { this.skip(); }); it('ok', () => sleep(9000)); });
      it('wait-exceeds-timeout', () => sleep(9000));`,
    // Here neither stops the test.
    'c.test.js': `${NODE}${USE}
      test('wait-exceeds-timeout', { timeout: 100 }, async (t) => { t.skip(); await sleep(9000); });
      test.todo('wait-exceeds-timeout', { timeout: 100 }, () => sleep(9000));`,
  }));
