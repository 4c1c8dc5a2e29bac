import type { Sandbox } from './launch.ts';
import { rulesOf } from './rules.ts';

/** The `sandbox-exec` profile for this sandbox. The last rule that matches decides. */
export function seatbelt(sandbox: Sandbox): string {
  const lines = ['(version 1)', '(allow default)', '(deny file-write*)', '(allow file-write* (subpath "/dev"))'];
  if (sandbox.network === 'none') {
    lines.push('(deny network-outbound (remote ip "*:*"))', '(allow network-outbound (remote ip "localhost:*"))');
  }
  for (const { real, access } of rulesOf({ ...sandbox, writable: [...sandbox.writable, sandbox.tmp] })) {
    const where = `(subpath "${real.replace(/["\\]/g, '\\$&')}")`;
    const reading = access === 'hidden' ? 'deny' : 'allow';
    lines.push(
      // Names stay visible, or no path below a hidden folder could be resolved.
      `(${reading} file-read-data ${where})`,
      `(${reading} network-outbound (remote unix-socket ${where}))`,
      `(${access === 'writable' ? 'allow' : 'deny'} file-write* ${where})`,
    );
  }
  return lines.join('\n');
}
