import { Refusal, suggest } from '../text/refusal.ts';
import { BadSetting } from './bad-setting.ts';
import type { Config } from './schema.ts';

type Settings = Config['gates'][string];
type Vars = Record<string, string>;

/** A gate as it runs: one for each cell of a matrix. */
export interface Gate extends Omit<Settings, 'matrix'> {
  /** `flash[pico]`, or just the name. `after` holds these. */
  id: string;
  name: string;
  target: string | undefined;
  /** The cell's values, which reach the command as environment variables. */
  vars: Vars;
}

const MOST_CELLS = 10_000;

/** Every gate comes later in the list than those it is `after`. */
export function expandGates(config: Config): Gate[] {
  const byName = new Map(Object.entries(config.gates).map(([name, settings]) => [name, cellsOf(name, settings)]));
  const byId = new Map<string, Gate>();
  for (const gate of [...byName.values()].flat()) {
    if (byId.has(gate.id)) throw new BadSetting(['gates', gate.name], `there are two gates called "${gate.id}"`);
    byId.set(gate.id, gate);
  }
  for (const gate of byId.values()) {
    const upstream = gate.after.flatMap((name, index) => {
      const found = byName.get(name)?.filter((cell) => agree(cell.vars, gate.vars)) ?? byId.get(name) ?? [];
      if (!Array.isArray(found) || found.length > 0) return found;
      const path = ['gates', gate.name, 'after', index];
      if (byName.has(name)) throw new BadSetting(path, `no cell of "${name}" has the values of "${gate.id}"`);
      throw new BadSetting(
        path,
        `"${gate.id}" comes after "${name}", which is no gate`,
        suggest(name, [...byName.keys()]),
      );
    });
    gate.after = [...new Set(upstream.map(({ id }) => id))];
  }
  return inOrder(byId);
}

/** The named gates, or the tier's, or the named ones within the tier; all with whatever they come after. */
export function selectGates(config: Config, filter: { names?: string[]; tier?: string | undefined }): Gate[] {
  const { names = [], tier } = filter;
  const gates = expandGates(config);
  const tiers = Object.keys(config.tiers);
  if (tier !== undefined && !tiers.includes(tier)) {
    throw new Refusal(`there is no tier called "${tier}"`, {
      hint: suggest(tier, tiers) ?? 'No [tiers] are declared.',
    });
  }
  const known = new Set(gates.flatMap(({ id, name }) => [name, id]));
  const unknown = names.find((name) => !known.has(name));
  if (unknown !== undefined) {
    throw new Refusal(`there is no gate called "${unknown}"`, { hint: suggest(unknown, [...known]) });
  }

  const named = new Set(names);
  const isNamed = (gate: Gate) => named.size === 0 || named.has(gate.name) || named.has(gate.id);
  const isInTier = (gate: Gate) =>
    tier === undefined || gate.tier === undefined || tiers.indexOf(gate.tier) <= tiers.indexOf(tier);
  return withUpstream(gates, (gate) => isNamed(gate) && isInTier(gate));
}

/** The gates that judge each step of a plan. */
export function stepGates(config: Config): Gate[] {
  return selectGates(config, { tier: Object.keys(config.tiers)[0] });
}

/** `gates` must be in the order that `expandGates` gives. */
export function withUpstream(gates: Gate[], wanted: (gate: Gate) => boolean): Gate[] {
  const ids = new Set(gates.filter(wanted).map(({ id }) => id));
  for (const gate of gates.toReversed()) if (ids.has(gate.id)) for (const id of gate.after) ids.add(id);
  return gates.filter(({ id }) => ids.has(id));
}

function cellsOf(name: string, { matrix = {}, ...settings }: Settings): Gate[] {
  let cells: Vars[] = [{}];
  for (const [key, values] of Object.entries(matrix)) {
    if (cells.length * values.length > MOST_CELLS) {
      throw new BadSetting(['gates', name, 'matrix'], `the matrix of "${name}" has more than ${MOST_CELLS} cells`);
    }
    cells = cells.flatMap((cell) => values.map((value) => ({ ...cell, [key]: value })));
  }
  return cells.map((vars) => {
    const target = Object.values(vars).join(',') || undefined;
    // The command is left alone: its shell expands the variables, so a value is never read as code.
    const fill = (text: string) =>
      text.replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare?: string, braced?: string) => {
        const key = bare ?? braced ?? '';
        return Object.hasOwn(vars, key) ? vars[key]! : whole;
      });
    return {
      ...settings,
      id: target === undefined ? name : `${name}[${target}]`,
      name,
      target,
      vars,
      after: settings.after.map(fill),
      inputs: settings.inputs?.map(fill),
      outputs: settings.outputs.map(fill),
      lock: settings.lock && fill(settings.lock),
      junit: settings.junit && fill(settings.junit),
      on: settings.on && fill(settings.on),
    };
  });
}

/** `flash[pico]` waits for `build[pico]`, and not for the other boards. */
function agree(one: Vars, other: Vars): boolean {
  return Object.entries(one).every(([key, value]) => !Object.hasOwn(other, key) || other[key] === value);
}

/** Depth first, with a stack of its own so that a long chain cannot overflow the call stack. */
function inOrder(gates: Map<string, Gate>): Gate[] {
  const placed = new Set<Gate>();
  const entered = new Set<Gate>();
  const stack = [...gates.values()].reverse();
  while (stack.length > 0) {
    const gate = stack.at(-1)!;
    const waiting = gate.after.map((id) => gates.get(id)!).filter((upstream) => !placed.has(upstream));
    if (waiting.length === 0) {
      placed.add(stack.pop()!);
      entered.delete(gate);
      continue;
    }
    entered.add(gate);
    const again = waiting.find((upstream) => entered.has(upstream));
    if (again) {
      const ring = [...[...entered].slice([...entered].indexOf(again)), again].map(({ id }) => id);
      throw new BadSetting(['gates', gate.name, 'after'], `gates wait for each other in a cycle: ${ring.join(' -> ')}`);
    }
    stack.push(...waiting.reverse());
  }
  return [...placed];
}
