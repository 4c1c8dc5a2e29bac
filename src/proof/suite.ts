import type { Gate } from '../config/gates.ts';
import type { Config } from '../config/schema.ts';
import type { Check } from '../workers/job.ts';

export interface SuiteCheck extends Check {
  /** Asked for by name, with `accept:` or `--accept`, so having been red before does not excuse it. */
  required: boolean;
  tier: string | null;
}

/** Checks that need each other's leavings, and so run in order in one workspace. Suites are independent. */
export interface Suite {
  checks: SuiteCheck[];
  on?: string | undefined;
}

/** One suite for each list of commands to accept, and one for each group of gates that `after` connects. */
export function suitesOf(gates: Gate[], accepts: string[][], { run }: Pick<Config, 'run'>, on?: string): Suite[] {
  const required = new Set<Gate>();
  const lists = new Map<string, string[]>();
  for (const list of accepts) {
    // A command that is also a gate runs once, unless a later command may need what it leaves behind.
    const twin = gates.find((gate) => gate.target === undefined && gate.run.trim() === list.at(-1)?.trim());
    if (twin) required.add(twin);
    const rest = twin ? list.slice(0, -1) : list;
    if (rest.length > 0) lists.set(JSON.stringify(rest), rest);
  }
  const accept = (command: string): SuiteCheck => ({
    name: command,
    command,
    vars: {},
    timeoutMs: run.timeout,
    network: run.network,
    after: [],
    required: true,
    tier: null,
  });
  return [
    ...[...lists.values()].map((list) => ({ checks: list.map(accept), on })),
    ...connected(gates).map((group) => ({
      checks: group.map((gate) => gateCheck(gate, required.has(gate))),
      on: group.findLast((gate) => gate.on)?.on,
    })),
  ];
}

function gateCheck({ id, run, vars, timeout, network, after, junit, lock, tier }: Gate, required: boolean): SuiteCheck {
  return {
    name: id,
    command: run,
    vars,
    timeoutMs: timeout,
    network,
    after,
    junit,
    lock,
    required,
    tier: tier ?? null,
  };
}

/** Gates come after what they depend on, and keep that order within a group. */
function connected(gates: Gate[]): Gate[][] {
  const leader = new Map<string, string>();
  const find = (id: string): string => {
    while (leader.has(id)) id = leader.get(id)!;
    return id;
  };
  for (const { id, after } of gates) {
    for (const upstream of after) if (find(upstream) !== find(id)) leader.set(find(id), find(upstream));
  }
  const groups = new Map<string, Gate[]>();
  for (const gate of gates) {
    const group = groups.get(find(gate.id));
    if (group) group.push(gate);
    else groups.set(find(gate.id), [gate]);
  }
  return [...groups.values()];
}
