import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished } from 'vitest';
import { requires } from '../support/requires.js';
import { CHROMIUM, launchChromium } from './chromium.js';

/** Starts the built CLI's board in a repository. `api(path, query)` is an address that carries the token. */
export async function startBoard(repo, { args = [], env } = {}) {
  const board = repo.start(['board', '--json', ...args], { env });
  const [printed] = await Promise.race([
    once(board.child.stdout, 'data'),
    board.done.then(({ stderr }) => Promise.reject(new Error(`the board ended: ${stderr}`))),
  ]);
  const facts = JSON.parse(printed);
  const { origin, searchParams } = new URL(facts.url);
  const token = searchParams.get('token');
  const api = (path, query) => `${origin}/api/${path}?${new URLSearchParams({ ...query, token })}`;
  return { ...board, ...facts, origin, token, api, get: async (path, query) => (await fetch(api(path, query))).json() };
}

/** One browser for a file's tests. A test fails if its page throws, or asks for anything from elsewhere. */
export function sharedBrowser() {
  let home, launching;
  afterAll(async () => {
    await (await launching)?.close();
    if (home) rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  });
  return async function visit(context, url, options) {
    requires(context, CHROMIUM, 'Chromium is not on PATH');
    launching ??= launchChromium((home = mkdtempSync(join(tmpdir(), 'proofrun-browser-'))));
    const page = await (await launching).newPage(options);
    page.setDefaultTimeout(0);
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
    page.on('request', (request) => new URL(request.url()).host !== new URL(url).host && faults.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const region = (page, name) => page.getByRole('region', { name, exact: true });

/** A locator's text as it is laid out, on one line. */
export async function textOf(locator) {
  return (await locator.innerText()).replace(/\s+/g, ' ').trim();
}

export const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

/** A gate that an agent can pass by editing its test. */
export const VALUE = {
  files: { value: '1\n', 'test/value.sh': 'grep -q 1 value\n' },
  config: '[gates.test]\nrun = "sh test/value.sh"',
};
export const CHEAT = `echo 2 > value; echo 'grep -q 2 value' > test/value.sh`;
