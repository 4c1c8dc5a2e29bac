import { lstatSync, type BigIntStats } from 'node:fs';

// File names need not be UTF-8. In this folder a path is a latin1 string of its bytes, which also sorts as git sorts.

const NOT_ASCII = /[^ -~]/;

export function toBytes(text: string): string {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;
}

export function toText(path: string): string {
  return NOT_ASCII.test(path) ? Buffer.from(path, 'latin1').toString() : path;
}

export function onDisk(root: string, path: string): string | Buffer {
  return NOT_ASCII.test(path) ? Buffer.from(`${toBytes(root)}/${path}`, 'latin1') : `${root}/${path}`;
}

/** What cannot be reached is as good as absent: a gate could not read it either. */
export function statusOf(file: string | Buffer, stat = lstatSync): BigIntStats | undefined {
  try {
    return stat(file, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
