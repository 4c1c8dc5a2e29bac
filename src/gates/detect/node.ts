import { readManifest, type Folder, type FoundGate, type Toolchain } from './toolchain.ts';

interface Manifest {
  scripts?: Record<string, unknown>;
  packageManager?: unknown;
  [field: string]: unknown;
}

/** Each gate takes the first of its scripts that exists. */
const SCRIPTS: Record<string, [FoundGate['tier'], ...string[]]> = {
  build: ['full', 'build'],
  test: ['fast', 'test', 'test:unit', 'test:ci'],
  typecheck: ['fast', 'typecheck', 'type-check', 'check-types', 'check:types'],
  lint: ['full', 'lint:check', 'lint'],
  format: ['full', 'format:check', 'fmt:check', 'check:format', 'prettier:check'],
  integration: ['full', 'test:integration'],
  e2e: ['full', 'test:e2e', 'e2e'],
};

/** npm's placeholder, and scripts that rewrite the tree, never end, or would call us back. */
const NO_CHECK = /no test specified|\s--(fix|write|watch|watchAll)(\s|$)|\bproofrun (check|verify)\b/;

export function detectNode(folder: Folder): Toolchain | undefined {
  const manifest = readManifest<Manifest>(folder, 'package.json', JSON.parse);
  if (!manifest) return undefined;
  const { tool, install } = packageManager(folder, manifest);
  const body = (script: string) => {
    const value = manifest.scripts?.[script];
    return typeof value === 'string' ? value : '';
  };

  const gates = Object.entries(SCRIPTS).flatMap(([name, [tier, ...scripts]]): FoundGate[] => {
    const script = scripts.find((candidate) => body(candidate) && !NO_CHECK.test(body(candidate)));
    if (!script) return [];
    // `bun test` is bun's own runner, whatever the script says.
    const command = script === 'test' && tool !== 'bun' ? `${tool} test` : `${tool} run ${script}`;
    const watchesOutsideCi = /\b(react-scripts|craco) test/.test(body(script));
    return [{ name, tier, run: watchesOutsideCi ? `CI=true ${command}` : command }];
  });

  // A package's tests often load what it builds. An application's build is slow, and its tests rarely need it.
  const testsNeedBuild =
    ['main', 'bin', 'exports', 'workspaces'].some((field) => field in manifest) ||
    folder.has('pnpm-workspace.yaml') ||
    /\b(dist|build|lib|out)\b/.test(`${body('pretest')} ${body('test')}`);
  if (gates[0]?.name === 'build') {
    if (testsNeedBuild) gates[0].tier = 'fast';
    for (const gate of gates.slice(1)) if (testsNeedBuild || gate.name === 'e2e') gate.after = 'build';
  }

  const needsInstall =
    folder.has('pnpm-workspace.yaml', 'package-lock.json') ||
    tool !== 'npm' ||
    ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'].some((field) => manifest[field]);
  return { name: 'node', setup: needsInstall ? install : undefined, gates };
}

function packageManager(folder: Folder, { packageManager: declared }: Manifest) {
  const [named, version = ''] = typeof declared === 'string' ? declared.split('@') : [];
  const modernYarn = folder.has('.yarnrc.yml') || /^[2-9]/.test(version);
  const managers = [
    { tool: 'pnpm', locks: ['pnpm-lock.yaml'], frozen: 'pnpm install --frozen-lockfile' },
    { tool: 'yarn', locks: ['yarn.lock'], frozen: `yarn install ${modernYarn ? '--immutable' : '--frozen-lockfile'}` },
    { tool: 'bun', locks: ['bun.lock', 'bun.lockb'], frozen: 'bun install --frozen-lockfile' },
    { tool: 'npm', locks: ['package-lock.json', 'npm-shrinkwrap.json'], frozen: 'npm ci' },
  ];
  const { tool, locks, frozen } =
    managers.find((manager) => manager.tool === named) ??
    managers.find((manager) => folder.has(...manager.locks)) ??
    managers.at(-1)!;
  // Without a lockfile, setup must not leave one behind as if it were the agent's work.
  const loose = { npm: 'npm install --no-package-lock', pnpm: 'pnpm install --no-lockfile' }[tool] ?? `${tool} install`;
  return { tool, install: folder.has(...locks) ? frozen : loose };
}
