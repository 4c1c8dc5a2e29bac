import { availableParallelism } from 'node:os';
import type { Gate } from '../config/gates.ts';
import { matcher } from '../config/globs.ts';
import type { Config } from '../config/schema.ts';
import type { ActiveRun, NewStep } from '../engine/active-run.ts';
import { Loop } from '../engine/loop.ts';
import type { Observer } from '../engine/observer.ts';
import { openRecord } from '../engine/open-record.ts';
import { supervise, type Ended } from '../engine/supervise.ts';
import { Ledger } from '../record/ledger.ts';
import { abridge, Refusal } from '../text/refusal.ts';
import { Cache } from './cache.ts';
import { callerEnvironment, keyedEnvironments } from './environment.ts';
import { loadConfig } from './load-config.ts';
import type { Glance } from './look/glance.ts';
import { Look } from './look/look.ts';
import { matchNothing, Performer } from './perform.ts';
import type { Previous } from './previous.ts';
import { longestFirst, nothingSelected, select, type Filter, type Selection } from './selection.ts';

export interface CheckRequest extends Filter {
  failed?: boolean | undefined;
  force?: boolean | undefined;
  jobs?: number | undefined;
  report?: string | undefined;
}

interface Plan extends Selection {
  config: Config;
  ledger: Ledger;
  previous: Previous | undefined;
  usualMs: Map<string, number | undefined>;
}

/** Runs gates in the working tree. It throws only before the run is open; from there on, every ending leaves a report. */
export async function check(glance: Glance, request: CheckRequest, observer: Observer): Promise<Ended> {
  const config = loadConfig(glance.repo.root);
  const record = openRecord(glance.repo);
  const previous = request.failed ? (await import('./previous.ts')).previousReport(record, request.report) : undefined;
  const selection = select(config, request, previous);
  const ledger = new Ledger(record.store);
  const usualMs = new Map(selection.gates.map(({ id }) => [id, config.ledger ? ledger.usualMs(id) : undefined]));
  const steps = selection.gates.map((gate) => stepOf(gate, usualMs.get(gate.id)));

  // Files are read only once the run is open, so that a stop while reading them leaves a report too.
  let refusal: Refusal | undefined;
  const ended = await supervise(
    {
      record,
      run: { kind: 'check', title: 'check', scope: selection.scope, steps },
      reportDir: request.report,
      observer,
    },
    async (run) => {
      if (steps.length === 0) throw nothingSelected(selection, request);
      if (request.failed && !previous) run.note('There is no earlier check, so every gate runs.');
      refusal = await runGates(run, glance, request, { ...selection, config, ledger, previous, usualMs });
      if (refusal) throw refusal;
    },
  );
  return refusal && ended.exit === 1 ? { ...ended, exit: 2 } : ended;
}

async function runGates(
  run: ActiveRun,
  glance: Glance,
  request: CheckRequest,
  plan: Plan,
): Promise<Refusal | undefined> {
  const { config, ledger, all, gates, previous, usualMs } = plan;
  const { root } = glance.repo;
  const env = callerEnvironment(root);
  const keyed = keyedEnvironments(env);
  const look = await Look.open(
    glance,
    all.map(({ inputs, outputs }) => [inputs, outputs]).filter(([inputs, outputs]) => inputs ?? outputs?.length),
  );
  const cache = new Cache({ root, look, ledger, gates: all, envOf: keyed });

  // The inputs of a gate that comes after another may be yet to be made.
  const blind = gates.find((gate) => gate.after.length === 0 && cache.inputsOf(gate)?.files === 0);
  if (blind) {
    return new Refusal(`The gate ${blind.id} cannot run, because its ${matchNothing(blind)}.`, {
      hint: "Globs start at the repository's root, and only ** crosses folders.",
    });
  }

  const envOf = (gate: Gate) => (gate.inputs ? keyed(gate) : { ...env, ...gate.vars });
  const performer = new Performer({
    run,
    root,
    look,
    cache,
    ledger,
    envOf,
    previous,
    force: request.force ?? false,
    measured: config.ledger,
  });
  const byId = new Map(gates.map((gate) => [gate.id, gate]));
  await new Loop({
    steps: longestFirst(gates, usualMs),
    width: request.jobs ?? Math.max(2, availableParallelism()),
    run,
    perform: (id, slot) => performer.perform(byId.get(id)!, slot),
  }).run();

  await performer.confirm();
  if (performer.ranOnWholeTree) await look.refreshAll();
  const written = matcher(gates.flatMap(({ outputs }) => outputs));
  const edited = [...look.changed].slice(0, 1000).filter((path) => !written(path) && look.isProjectFile(path));
  if (edited.length > 0) run.banner(`Files changed while the gates ran: ${abridge(edited, 5)}.`);
  await look.save();
  return undefined;
}

function stepOf({ id, name, target, after, why }: Gate, usualMs: number | undefined): NewStep {
  return {
    id,
    title: id,
    after,
    state: { why, usualMs, matrix: target === undefined ? undefined : { gate: name, target } },
  };
}
