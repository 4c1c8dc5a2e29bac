/** One program with its arguments. */
export interface Call {
  /** Without their quotes. */
  words: string[];
  /** As written. */
  text: string;
  /** What joins it to the call before it. */
  joint: '' | '|' | '&&' | '||' | ';' | '&';
  /** It sends its output to a file. */
  writes: boolean;
}

const TOKEN =
  /\s+|&&|\|\||\|&?|;|\d?>&[\d-]|[\d&]?>>?|&|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\([^()]*\)|[^\s'"\\|&;>])+|./gs;
const JOINTS = new Map<string, Call['joint']>([
  ['|', '|'],
  ['|&', '|'],
  ['&&', '&&'],
  ['||', '||'],
  [';', ';'],
  ['&', '&'],
]);

/** Enough of the shell's grammar to see which programs a line would start. */
export function callsIn(command: string): Call[] {
  const calls: Call[] = [];
  let call: Call = { words: [], text: '', joint: '', writes: false };
  let redirected = false;
  for (const token of command.match(TOKEN) ?? []) {
    const joint = token.length <= 2 ? JOINTS.get(token) : undefined;
    if (joint) {
      calls.push(call);
      call = { words: [], text: '', joint, writes: false };
      continue;
    }
    call.text += token;
    if (token === ' ' || /^(\s|\d?>&)/.test(token)) continue;
    if (redirected) call.writes ||= token !== '/dev/null';
    else if (!token.endsWith('>'))
      call.words.push(/['"]/.test(token) ? token.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"/gs, '$1$2') : token);
    redirected = token.endsWith('>');
  }
  calls.push(call);
  for (const each of calls) each.text = each.text.trim();
  return calls;
}

export function joined(calls: Call[]): string {
  return calls.map(({ joint, text }, index) => (index === 0 ? text : ` ${joint} ${text}`)).join('');
}

/** `command` with the insides of its quotes blanked. */
export function unquoted(command: string): string {
  if (!/['"\\]/.test(command)) return command;
  return command.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, (quoted) => '_'.repeat(quoted.length));
}

export interface ScriptLine {
  command: string;
  comment: string;
}

export const LONGEST_COMMAND = 2000;

/** A script's commands and comments. A loop, a here-document or a continued line stays in one piece. */
export function scriptLines(script: string): ScriptLine[] {
  const all = script.split('\n').map((line) => line.trimEnd());
  // In a transcript, whatever has no prompt is output.
  const isTranscript = all.some((line) => /^\s*\$ /.test(line));
  const result: ScriptLine[] = [];
  for (let index = 0; index < all.length; index++) {
    let text = all[index]!.trim();
    if (text === '') continue;
    if (text.startsWith('#') || (isTranscript && !text.startsWith('$ '))) {
      result.push({ command: '', comment: text.startsWith('#') ? text.replace(/^#+\s*/, '') : `Expected: ${text}` });
      continue;
    }
    text = text.replace(/^\$ /, '');
    const terminator = /(?<!<)<<-?\s*['"]?(\w+)/.exec(text)?.[1];
    if (terminator) {
      while (index + 1 < all.length && all[index]!.trim() !== terminator) text += `\n${all[++index]}`;
      if (all[index + 1]?.trim().startsWith(')')) text += `\n${all[++index]}`;
    } else {
      while (index + 1 < all.length && text.length < LONGEST_COMMAND && isOpen(text)) {
        const next = all[++index]!;
        text = /(\\|&&|\|)$/.test(text) ? `${text.replace(/\\$/, '').trimEnd()} ${next.trim()}` : `${text}\n${next}`;
      }
      // The rest of a piece that never ends must not pass for commands of its own.
      if (text.length >= LONGEST_COMMAND) index = all.length;
    }
    const hash = text.includes('\n') || !text.includes('#') ? -1 : unquoted(text).search(/\s#/);
    result.push(
      hash < 0
        ? { command: text, comment: '' }
        : { command: text.slice(0, hash).trim(), comment: text.slice(hash + 2).trim() },
    );
  }
  return result;
}

function isOpen(text: string): boolean {
  // PowerShell continues a line with a backtick.
  if (text.endsWith(' `')) return true;
  if (!/['"\\&|({]|\b(for|while|until|if|case)\s/.test(text)) return false;
  const bare = unquoted(text.replace(/(^|\s)#[^\n"]*$/gm, ''));
  const tally = (pattern: RegExp): number => bare.match(pattern)?.length ?? 0;
  const blocks =
    tally(/(^|[;&])[ \t]*(for|while|until|if|case)\s|[({]$/gm) - tally(/(^|;)[ \t]*(done|fi|esac)\b|^[ \t]*[)}]/gm);
  return blocks > 0 || /['"]|(\\|&&|\|)$/.test(bare);
}
