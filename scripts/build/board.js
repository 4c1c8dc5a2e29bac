import { fileURLToPath } from 'node:url';
import { build } from './notices.js';

/** One script and one style sheet, which src/board/html.ts puts inside the page. */
export async function buildBoard() {
  await build({
    entryPoints: { page: 'src/board/page/main.tsx' },
    outdir: 'dist/board',
    bundle: true,
    minify: true,
    target: ['chrome123', 'firefox120', 'safari17.5'],
    alias: { 'node:util': fileURLToPath(import.meta.resolve('../../src/board/page/node-util.ts')) },
    logLevel: 'warning',
  });
}
