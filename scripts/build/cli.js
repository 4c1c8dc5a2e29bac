import { writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { build } from 'esbuild';
import { cacheFile, compile } from '../../bin/load.cjs';

const common = { bundle: true, platform: 'node', format: 'cjs', target: 'node20', logLevel: 'warning' };

/** Native or optional, so they stay in node_modules. */
const INSTALLED = ['@photostructure/sqlite', 'oxc-parser', '@temporalio/*'];

/** Few commands need these, and a library slows every start just by being in the main bundle. */
const ON_DEMAND =
  /^(markdown-it|yaml|toml-eslint-parser|log-update|string-width|hono|@hono|@modelcontextprotocol|@valibot|@rgrove)(\/|$)/;

export async function buildCli() {
  const vendored = new Map();
  const splitVendors = {
    name: 'split-vendors',
    setup: (bundler) =>
      bundler.onResolve({ filter: ON_DEMAND }, ({ path }) => {
        const name = path.replaceAll('/', '-');
        vendored.set(name, path);
        return { path: `./vendor/${name}.cjs`, external: true };
      }),
  };
  await build({
    ...common,
    entryPoints: { main: 'src/cli/main.ts' },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    external: INSTALLED,
    plugins: [splitVendors],
    // A script that is compiled from a code cache cannot call import().
    supported: { 'dynamic-import': false },
  });
  await Promise.all(
    [...vendored].map(([name, path]) => build({ ...common, entryPoints: [path], outfile: `dist/vendor/${name}.cjs` })),
  );
  writeCodeCache();
}

function writeCodeCache() {
  // Compile every function now; the flag is put back because V8 rejects a cache made under other flags.
  setFlagsFromString('--no-lazy');
  const script = compile();
  setFlagsFromString('--lazy');
  writeFileSync(cacheFile, script.createCachedData());
}
