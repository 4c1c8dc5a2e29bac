import { callBroker } from '../../bus/call.ts';
import { deadCapability } from '../../bus/capabilities.ts';
import { ADDRESS_VARIABLE, CAPABILITY_VARIABLE, resultOf } from '../../bus/protocol.ts';
import type { Bus } from '../../bus/verbs.ts';
import { currentProcess } from '../../process/identity.ts';
import type { Whereabouts } from './locate.ts';

/** `anyone` is the human if this process would pass for one, and else a reader. */
export type Standing = 'human' | 'reader' | 'anyone';

/** The bus as this process should call it: as the agent whose capability it carries, else as `standing` says. */
export async function busFor(standing: Standing, where: Whereabouts & { tester?: boolean | undefined }): Promise<Bus> {
  const { [ADDRESS_VARIABLE]: address, [CAPABILITY_VARIABLE]: capability } = process.env;
  const onRecord = async () => (await import('./locate.ts')).locate;
  const namesAnother = where.run !== undefined && !process.env.PROOFRUN_RUN?.startsWith(where.run);
  if (address === undefined || capability === undefined || namesAnother) {
    return (await onRecord())(where.tester ? 'tester' : standing, where);
  }

  // The broker refuses an agent that claims to be the tester, and puts that on record.
  const as = where.tester
    ? ({ kind: 'tester', process: currentProcess() } as const)
    : ({ kind: 'agent', capability } as const);
  return async (verb, args, signal) => {
    const reply = await callBroker(address, { as, verb, args }, signal);
    if (typeof reply === 'object') return resultOf(reply) as never;
    // Its supervisor is gone. Where the record can be reached, the refusal is entered there.
    await (async () => (await onRecord())({ capability }, where)(verb, args))().catch(() => {});
    throw deadCapability();
  };
}
