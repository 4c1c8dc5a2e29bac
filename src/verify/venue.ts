import { availableParallelism } from 'node:os';
import type { Config } from '../config/schema.ts';
import { checkoutState } from '../git/checkout.ts';
import type { Objects } from '../git/objects.ts';
import { sandboxProblem } from '../process/sandbox.ts';
import { layGround } from '../proof/ground.ts';
import type { Venue } from '../proof/sitting.ts';

export interface VenueOptions {
  /** `false` is `--no-sandbox`. */
  sandbox: boolean;
  jobs?: number | undefined;
}

/** Workspaces for checks alone. No agent is let loose here, so a machine with no sandbox gets a banner, not a refusal. */
export async function openVenue(
  objects: Objects,
  config: Config,
  options: VenueOptions,
): Promise<{ venue: Venue; banner: string[] }> {
  const wanted = options.sandbox && config.run.sandbox;
  const [{ ignored }, problem] = await Promise.all([checkoutState(objects), wanted ? sandboxProblem() : undefined]);
  const sandbox = wanted && !problem;
  const laid = await layGround(objects, config, { sandbox, ignored });
  return {
    venue: { objects, ...laid, width: options.jobs ?? Math.max(2, availableParallelism()) },
    banner: sandbox ? [] : [`Ran without a sandbox, so checks could write anywhere${problem ? `: ${problem}` : '.'}`],
  };
}
