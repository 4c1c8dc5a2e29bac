import { printable } from '../text/format.ts';
import { messageOf, Refusal, type Place } from '../text/refusal.ts';

/** What a command was asked for. With `--json`, stdout carries `printJson` and nothing else. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** GitHub Actions obeys `##[name]` anywhere in a line, so that is spelled with an escape. */
export function printJson(document: unknown): void {
  process.stdout.write(`${JSON.stringify(document, null, 2).replaceAll('##[', '##\\u005b')}\n`);
}

/** Remarks on the side, which never mix with a command's result. */
export function say(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Returns the exit code. */
export function printError(error: unknown, json: boolean): number {
  const refused = error instanceof Refusal;
  const { at, hint, code, exit = refused ? 2 : 1 } = refused ? error.details : {};
  const message = messageOf(error);
  if (refused) {
    say([`error: ${message}${code ? ` [${code}]` : ''}`, at && pointAt(at), hint].filter(Boolean).join('\n'));
  } else {
    // A system error (a full disk, a denied write) names its own cause; only a fault of ours needs the stack.
    say(error instanceof Error && !('code' in error) ? `internal error: ${error.stack}` : `error: ${message}`);
  }
  if (json) printJson({ error: { message, code, hint, file: at?.file, line: at?.line, column: at?.column } });
  return exit;
}

function pointAt({ file, line, column, source }: Place): string {
  const start = Math.max(0, column - 80);
  const gutter = ' '.repeat(String(line).length);
  const indent = source.slice(start, column - 1).replace(/[^\t]/g, ' ');
  return [
    `${gutter}--> ${file}:${line}:${column}`,
    `${line} | ${source.slice(start, start + 160)}`,
    `${gutter} | ${indent}^`,
  ].join('\n');
}
