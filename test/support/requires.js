import { spawnSync } from 'node:child_process';

/** Skips the test, saying why. Under PROOFRUN_TEST_ALL=1 nothing may be skipped, so it fails instead. */
export function requires(context, condition, why) {
  if (condition) return;
  if (process.env.PROOFRUN_TEST_ALL === '1') throw new Error(`PROOFRUN_TEST_ALL=1, but this test cannot run: ${why}`);
  context.skip(why);
}

const PROBE = ['--unshare-pid', '--unshare-net', '--ro-bind', '/', '/', '--proc', '/proc', 'true'];

/** Asks bubblewrap itself, so that a fault in proofrun's own probe cannot turn tests into skips. */
export const hasSandbox = spawnSync('bwrap', PROBE).status === 0;
