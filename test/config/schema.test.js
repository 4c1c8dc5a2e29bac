import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jsonSchema } from '../../scripts/schema.js';
import { parseConfig } from '../../src/config/parse.ts';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const shipped = JSON.parse(read('proofrun.schema.json'));

function settings({ properties = {}, additionalProperties }) {
  const own = Object.entries(properties).flatMap(([name, schema]) => [{ name, ...schema }, ...settings(schema)]);
  return [...own, ...(additionalProperties ? settings(additionalProperties) : [])];
}

test('the JSON Schema is current (if not, run `node scripts/schema.js`)', async () => {
  expect(shipped).toEqual(await jsonSchema());
});

test('every setting has a description, and is in the manual', () => {
  const manual = read('docs/configuration.md');
  const isDocumented = ({ name, description }) => description && new RegExp(`\`\\[?${name}[\`.\\]]`).test(manual);
  expect(settings(shipped).length).toBeGreaterThan(50);
  expect(settings(shipped).filter((setting) => !isDocumented(setting))).toEqual([]);
});

test.each(['docs/configuration.md', 'docs/gates.md'])('the examples in %s are valid', (page) => {
  const examples = [...read(page).matchAll(/```toml\n(.*?)```/gs)];
  expect(examples).not.toEqual([]);
  for (const [, text] of examples) parseConfig(text, page);
});
