// Writes proofrun.schema.json from src/config/schema.ts. A test fails when the two differ.
import { writeFileSync } from 'node:fs';
import { toJsonSchema } from '@valibot/to-json-schema';
import { build } from 'esbuild';

const root = `${import.meta.dirname}/..`;

export async function jsonSchema() {
  const entryPoints = [`${root}/src/config/schema.ts`];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', write: false });
  const { configSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  return { title: 'proofrun.toml', ...toJsonSchema(configSchema, { typeMode: 'input' }) };
}

if (process.argv[1] === import.meta.filename) {
  writeFileSync(`${root}/proofrun.schema.json`, `${JSON.stringify(await jsonSchema(), null, 2)}\n`);
}
