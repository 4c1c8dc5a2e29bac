// `npm run bench [name...]` runs the benchmarks in this folder, each beside a peer on this machine.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';

const here = import.meta.dirname;
const all = readdirSync(here).flatMap((file) => (file.endsWith('.js') && file !== 'run.js' ? file.slice(0, -3) : []));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark called "${unknown}". Known: ${all.join(', ')}.`);
  process.exit(2);
}

await import('../scripts/ready.js');
console.log(`Node ${process.versions.node} on ${cpus().length} x ${cpus()[0]?.model}`);
for (const name of asked.length > 0 ? asked : all) {
  const { bench } = await import(`./${name}.js`);
  if (bench) console.log(`\n${table(name, await bench())}`);
}

/** A row is `{ name, ours, peer, peerName, target, unit }`. It is a hit if `ours / peer` is at most `target`. */
function table(title, rows) {
  const lines = rows.map(({ name, ours, peer, peerName, target, unit = 'ms' }) => {
    const amount = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ${unit}`;
    const ratio = ours / peer;
    return [
      name,
      amount(ours),
      amount(peer),
      peerName,
      `${ratio.toFixed(2)}x`,
      `${target}x`,
      ratio <= target ? 'hit' : 'miss',
    ];
  });
  const cells = [[title, 'ours', 'peer', '', 'ratio', 'target', ''], ...lines];
  const widths = cells[0].map((_, column) => Math.max(...cells.map((line) => line[column].length)));
  const pad = (cell, column) => cell[[1, 2, 4, 5].includes(column) ? 'padStart' : 'padEnd'](widths[column]);
  return cells.map((line) => line.map(pad).join('  ').trimEnd()).join('\n');
}
