import { createHash } from 'node:crypto';

/** For keys and names: 160 bits of SHA-256, in hex. */
export function digest(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex').slice(0, 40);
}
