import { parse, TomlError } from 'smol-toml';
import { Refusal } from '../text/refusal.ts';
import { BadSetting } from './bad-setting.ts';
import { locate } from './locate.ts';
import type { Config } from './schema.ts';
import { validate } from './validate.ts';

/** `file` is only for messages. */
export function parseConfig(saved: string, file: string): Config {
  const text = saved.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const place = ({ line, column }: { line: number; column: number }) => {
    return { file, line, column, source: text.split('\n')[line - 1] ?? '' };
  };
  try {
    return validate(parse(text));
  } catch (error) {
    if (error instanceof BadSetting) {
      throw new Refusal(error.message, { ...error.details, at: place(locate(text, error.path)) });
    }
    if (error instanceof TomlError) {
      const cause = error.message.split('\n')[0]!.replace('Invalid TOML document: ', '');
      const at = place(error);
      throw new Refusal(`${file} is not valid TOML: ${cause}`, { at, hint: syntaxHint(at.source) });
    }
    throw error;
  }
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
