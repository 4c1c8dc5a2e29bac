import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { Tail } from './tail.ts';

export interface Log {
  write(text: string): void;
  close(): void;
}

const HEAD_BYTES = 8 * 1024 * 1024;
const TAIL_CHARACTERS = 256 * 1024;

/**
 * The file only ever grows, so that it can be followed. Past the ceiling, the end of the output waits in memory
 * for `close`. So does whatever the disk refuses: a log is never a reason to fail.
 */
export function openLog(path: string): Log {
  let fd: number | undefined;
  let size = 0;
  let overflow: { tail: Tail; bytes: number } | undefined;

  function attempt(action: (file: number) => void): void {
    try {
      if (fd === undefined) {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
        fd = openSync(path, 'a', 0o600);
        size = fstatSync(fd).size;
      }
      action(fd);
    } catch {
      // The disk is full, or the folder cannot be written.
    }
  }

  /** Gives the part of the text that did not reach the file. */
  function writeHead(text: string): string {
    let rest = text;
    attempt((file) => {
      const fitting = new Uint8Array(Math.min(Buffer.byteLength(text), Math.max(0, HEAD_BYTES - size)));
      const { read, written } = new TextEncoder().encodeInto(text, fitting);
      appendFileSync(file, fitting.subarray(0, written));
      size += written;
      rest = text.slice(read);
      if (rest) appendFileSync(file, '\n[proofrun: this log is full; the end of the output follows when it is over]\n');
    });
    return rest;
  }

  return {
    write(text) {
      const rest = overflow || !text ? text : writeHead(text);
      if (!rest) return;
      overflow ??= { tail: new Tail(TAIL_CHARACTERS), bytes: 0 };
      overflow.tail.push(rest);
      overflow.bytes += Buffer.byteLength(rest);
    },
    close() {
      if (overflow) {
        const end = overflow.tail.text;
        const cut = overflow.bytes - Buffer.byteLength(end);
        attempt((file) => appendFileSync(file, cut > 0 ? `[proofrun: ${cut} bytes were cut here]\n${end}` : end));
      }
      if (fd !== undefined) attempt(closeSync);
      fd = overflow = undefined;
    },
  };
}
