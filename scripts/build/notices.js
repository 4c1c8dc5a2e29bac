import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build as esbuild } from 'esbuild';

/** The folders of the packages whose code is in a bundle. */
const bundled = new Set();

/** esbuild's `build`, which also notes whose code it took. Every bundle that we ship goes through here. */
export async function build(options) {
  const result = await esbuild({ ...options, metafile: true });
  const inputs = Object.values(result.metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  for (const [path, { bytesInOutput }] of inputs) {
    const folder = /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
    if (folder && bytesInOutput > 0) bundled.add(folder);
  }
  return result;
}

/** Their licences ask that the notice goes wherever the code does. */
export function writeNotices() {
  const notices = new Set([...bundled].map(noticeOf).toSorted());
  const opening = 'The files in this folder include code from the packages below, each under its own licence.\n';
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', [opening, ...notices].join(`\n${'='.repeat(80)}\n`));
}

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to ship with it`);
  const texts = files.toSorted().map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim());
  return `${name} ${version} (${license})\n\n${texts.join('\n\n')}\n`;
}
