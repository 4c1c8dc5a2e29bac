import { detectCargo, detectGo, detectMake } from './compiled.ts';
import { detectNode } from './node.ts';
import { detectPython } from './python.ts';
import type { Folder, FoundGate, Toolchain } from './toolchain.ts';

const TIERS = `[tiers] # in order; a tier includes those before it
fast = {} # judges every step of a plan
full = {}`;

const CACHE_ADVICE = `# A gate that lists its inputs is skipped while they stay the same:
# inputs = ["src", "test"]`;

const NOTHING_FOUND = `# No checks were found. Declare yours like this:
# [gates.test]
# run = "./run-tests.sh"
# tier = "fast"`;

/** The text of a proofrun.toml for the project in `folder`. */
export function draftConfig(folder: Folder): string {
  const toolchains = [detectNode, detectPython, detectCargo, detectGo].flatMap((detect) => detect(folder) ?? []);
  const gates = uniquelyNamed(toolchains);
  // A make file usually wraps the language's own commands, so it only fills in what they lack.
  const covered = new Set(toolchains.flatMap((toolchain) => toolchain.gates.map(({ name }) => name)));
  gates.push(...(detectMake(folder)?.gates.filter(({ name }) => !covered.has(name)) ?? []));

  const run = toolchains.flatMap(({ setup }) => setup ?? []).join(' && ');
  const keep = toolchains.flatMap((toolchain) => toolchain.keep ?? []);
  const sections = [
    TIERS,
    run && table('[setup] # prepares the workspaces of `run` and `verify`', { run, keep: keep.length > 0 && keep }),
    gates.length > 0 ? CACHE_ADVICE : NOTHING_FOUND,
    ...gates.map(({ name, run: command, tier, after }) =>
      table(`[gates.${name}]`, { run: command, tier, after: after && [after] }),
    ),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

/** Where two languages both have a `test`, they become `node-test` and `go-test`. */
function uniquelyNamed(toolchains: Toolchain[]): FoundGate[] {
  const names = toolchains.flatMap(({ gates }) => gates.map(({ name }) => name));
  return toolchains.flatMap((toolchain) => {
    const unique = (name: string) =>
      names.indexOf(name) === names.lastIndexOf(name) ? name : `${toolchain.name}-${name}`;
    return toolchain.gates.map((gate) => ({
      ...gate,
      name: unique(gate.name),
      after: gate.after && unique(gate.after),
    }));
  });
}

function table(header: string, settings: Record<string, string | string[] | false | undefined>): string {
  const lines = Object.entries(settings).flatMap(([key, value]) => (value ? `${key} = ${JSON.stringify(value)}` : []));
  return [header, ...lines].join('\n');
}
