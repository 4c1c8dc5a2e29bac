import { parse, TomlError } from 'smol-toml';
import { Refusal, type Place } from '../text/refusal.ts';
import { BadSetting } from './bad-setting.ts';
import { locate } from './locate.ts';
import type { Config } from './schema.ts';
import { validate } from './validate.ts';

/** `file` is only for messages. */
export function parseConfig(saved: string, file: string): Config {
  return parseToml(saved, file, validate);
}

/** A syntax error, or a BadSetting that `interpret` throws, becomes a Refusal that points at its place. */
export function parseToml<T>(saved: string, file: string, interpret: (document: object) => T): T {
  try {
    return interpret(parse(tidy(saved)));
  } catch (error) {
    if (error instanceof BadSetting) throw refusalOf(error, saved, file);
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]!.replace('Invalid TOML document: ', '');
    const at = placeIn(tidy(saved), file, error);
    throw new Refusal(`${file} is not valid TOML: ${cause}`, { at, hint: syntaxHint(at.source) });
  }
}

export function refusalOf({ message, details, path }: BadSetting, saved: string, file: string): Refusal {
  const text = tidy(saved);
  return new Refusal(message, { ...details, at: placeIn(text, file, locate(text, path)) });
}

function tidy(saved: string): string {
  return saved.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

function placeIn(text: string, file: string, { line, column }: { line: number; column: number }): Place {
  return { file, line, column, source: text.split('\n')[line - 1] ?? '' };
}

function syntaxHint(line: string): string | undefined {
  if (line.includes('\0')) return 'Save the file as UTF-8.';
  if (line.includes('\r')) return 'Lines must end in LF or CRLF.';
  if (line.includes('\u00a0')) return 'The line holds a no-break space. Type an ordinary one.';
  if (/[“”‘’]/.test(line)) return 'Use straight quotes.';
  if (/^[^"'#=]*=\s*(?!true|false)\d*[a-z./]/i.test(line)) return 'Text needs quotes, as in run = "npm test".';
  if (/^\s*\[[^"']*[:/@][^"']*\]/.test(line)) return 'Such a name needs quotes, as in [gates."test:unit"].';
  if (/=\s*".*\\/.test(line)) return "A backslash stays as it is between 'single quotes'.";
  return undefined;
}
