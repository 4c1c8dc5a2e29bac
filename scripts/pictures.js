// Makes the README's two pictures from a run of the demo. It needs a build, tmux and Chromium.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchChromium } from '../test/board/chromium.js';

const root = join(import.meta.dirname, '..');
const images = join(root, 'docs/images');
const home = mkdtempSync(join(tmpdir(), 'proofrun-pictures-'));
const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: 'C.UTF-8' };
const COLUMNS = 124;

/** What a real terminal holds once the demo has ended, without the demo's own words before and after the run. */
function runDemo() {
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(home, 'tmux'), ...args], { cwd: root, env }).toString();
  tmux('new-session', '-d', '-x', `${COLUMNS}`, '-y', '100', 'node demo/run.js; tmux wait-for -S done; cat');
  try {
    tmux('wait-for', 'done');
    const screen = tmux('capture-pane', '-p', '-e', '-S', '-');
    const [, run] = /\n\n(.*?)\n\nLook around:/s.exec(screen) ?? [];
    if (!run?.includes('Passed') || run.includes(home)) throw new Error(`the demo went otherwise:\n${screen}`);
    return `\x1b[2m$\x1b[0m proofrun run plan.md --agent scripted-stand-in -j 3\n${run}`;
  } finally {
    tmux('kill-server');
  }
}

const COLOURS = { 31: '#ff8182', 32: '#45b078', 33: '#e8b04b', 35: '#cd9bff', 36: '#62c4dc', 92: '#5fe09c' };

function asHtml(screen) {
  let look = {};
  // oxlint-disable-next-line no-control-regex
  const spans = screen.split(/\x1b\[([\d;]*)m/).map((piece, index) => {
    if (index % 2 === 0) {
      const style = `color:${look.colour ?? ''};font-weight:${look.bold ? 700 : 400};opacity:${look.dim ? 0.6 : 1}`;
      return `<span style="${style}">${piece.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</span>`;
    }
    for (const code of piece.split(';').map(Number)) {
      if (code === 0) look = {};
      else if (code <= 2) look[code === 1 ? 'bold' : 'dim'] = true;
      else if (code in COLOURS || code === 39) look.colour = COLOURS[code];
    }
    return '';
  });
  const frame = `width:${COLUMNS}ch;margin:0;padding:20px 24px;color:#e8eaee;background:#14161b`;
  return `<pre style="${frame};font:13px/1.45 'DejaVu Sans Mono',monospace">${spans.join('')}</pre>`;
}

async function pictureBoard(browser) {
  const demo = readdirSync(home).find((name) => name.startsWith('proofrun-demo-'));
  const options = { cwd: join(home, demo, 'shop'), env, stdio: ['ignore', 'pipe', 'inherit'] };
  const board = spawn(process.execPath, [join(root, 'bin/proofrun.cjs'), 'board', '--json'], options);
  try {
    const page = await browser.newPage({ viewport: { width: 1240, height: 1200 }, locale: 'en-GB', timezoneId: 'UTC' });
    await page.goto(JSON.parse((await once(board.stdout, 'data'))[0]).url);
    await page.locator('.run-row').first().click();
    const { y, height } = await page.locator('#timeline').boundingBox();
    await page.mouse.move(0, 0);
    await page.screenshot({
      path: join(images, 'board.png'),
      clip: { x: 0, y: 0, width: 1240, height: y + height + 20 },
    });
  } finally {
    board.kill();
  }
}

mkdirSync(images, { recursive: true });
// Grey edges on letters suit any screen, and compress better.
const browser = await launchChromium(home, ['--disable-lcd-text']);
try {
  const page = await browser.newPage();
  await page.setContent(asHtml(runDemo()));
  await page.locator('pre').screenshot({ path: join(images, 'terminal.png') });
  await pictureBoard(browser);
} finally {
  await browser.close();
  rmSync(home, { recursive: true, force: true, maxRetries: 3 });
}
