import { open } from 'node:fs/promises';
import { outputText } from '../../report/digest.ts';
import type { LogWindow } from '../model.ts';

const STRIDE = 64 * 1024;
/** How far past its offset a window's edge may move to reach the start of a line. */
const SLACK = 4096;

/** One window on a log, by default its last. Windows that are a stride apart meet exactly. */
export async function logWindow(file: string, offset: number | undefined): Promise<LogWindow> {
  const handle = await open(file);
  try {
    const { size } = await handle.stat();
    const at = Math.max(0, Math.min(offset ?? size - STRIDE, size));
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(STRIDE + SLACK), 0, STRIDE + SLACK, at);
    const bytes = buffer.subarray(0, bytesRead);
    const text = bytes.toString('utf8', at === 0 ? 0 : edge(bytes, 0), edge(bytes, STRIDE));
    return { size, at, stride: STRIDE, text: outputText(text) };
  } finally {
    await handle.close();
  }
}

/** The start of the next line, or in a very long one, of the next character. */
function edge(bytes: Buffer, from: number): number {
  const near = bytes.subarray(from, from + SLACK);
  const character = near.findIndex((byte) => byte >> 6 !== 0b10);
  return from + (near.indexOf('\n') + 1 || Math.max(0, character));
}
