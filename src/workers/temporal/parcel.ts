import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { digest } from '../../text/digest.ts';
import type { Patience } from './git-remote.ts';
import type { Server } from './server.ts';

/** A value of any size, in a form that is well below Temporal's limit on a payload (2 MB, with a warning at 512 KB). */
export type Parcel<T> = { value: T } | { parts: string[] };

const PART_BYTES = 200 * 1024;
/** As long as a job may wait in a queue, and then the namespace's retention keeps it for a day or more. */
export const SHELF_LIFE_MS = 60 * 60_000;

/**
 * A large value is left on the server in parts, each the input of an activity that nobody performs. Unlike the git
 * remote, that is no place where held-out tests or a copied `.env` would stay for good.
 */
export async function pack<T>(server: Server, value: T, patience: Patience): Promise<Parcel<T>> {
  const json = JSON.stringify(value);
  if (Buffer.byteLength(json) <= PART_BYTES) return { value };
  const text = (await promisify(gzip)(json, { level: 1 })).toString('base64');
  const parts: string[] = [];
  for (let at = 0; at < text.length; at += PART_BYTES) {
    const part = text.slice(at, at + PART_BYTES);
    const id = `proofrun/part/${digest(part).slice(0, 32)}`;
    const options = { id, taskQueue: 'proofrun/parts', args: [part], scheduleToCloseTimeout: SHELF_LIFE_MS };
    await server.start('part', options, patience);
    parts.push(id);
  }
  return { parts };
}

export async function unpack<T>(server: Server, parcel: Parcel<T>, patience: Patience): Promise<T> {
  if ('value' in parcel) return parcel.value;
  let text = '';
  for (const id of parcel.parts) {
    const part = await server.inputOf(id, patience);
    if (typeof part !== 'string') throw new Error(`the Temporal server no longer has ${id}`);
    text += part;
  }
  return JSON.parse((await promisify(gunzip)(Buffer.from(text, 'base64'))).toString()) as T;
}
