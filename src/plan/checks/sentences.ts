import type { Block } from '../markdown.ts';
import { codeSpans, masked } from '../spans.ts';
import { looksLikeCommand } from './programs.ts';
import { callsIn, scriptLines } from './shell.ts';
import { EXPECTED, RUN } from './wording.ts';

/** A sentence of a step, or a line of one of its shell fences. */
export interface Sentence {
  text: string;
  /** `text` without its code. */
  words: string;
  commands: string[];
  /** A `title` begins a part of the step, and `expected` describes the outcome of what came before. */
  role: 'title' | 'expected' | 'plain';
  block: Block;
}

const SHELLS = /^(bash|sh|shell|zsh|console|shell-session|terminal)$/;
const LABEL = new RegExp(`(?<![\\p{L}\\d])${EXPECTED.source}`, 'iu');
const BREAK = new RegExp(
  String.raw`(?<=[.!?]\*{0,2})(?<!\b(?:e\.g|i\.e|etc|\d)\.) (?=[\p{Lu}\x60*])|(?<=。)|(?<=[.:!*])\n|(?<=\x60)\n(?=[\p{Lu}\x60])|\n(?=[*_]|[\p{L} ]{1,20}[:：])|, (?=(?:and )?then\b)|(?<=;) |(?<=\)), `,
  'gu',
);
const AUTHORING =
  /^\W*(step \d+\W+)?(create|write|add|append|insert|replace|update|put|paste|document|change)\b|\b(example|usage|contents?)\b/i;

export function sentencesOf(blocks: Block[]): Sentence[] {
  const sentences: Sentence[] = [];
  for (const block of blocks) {
    const before = sentences.at(-1);
    if (block.kind === 'comment') continue;
    const isAnswer = before?.role === 'expected' && before.text.trim() === '' && before.commands.length === 0;
    if (isAnswer && block.kind !== 'heading' && block.box === undefined) before.text = before.words = block.text;
    else
      for (const sentence of block.kind === 'fence' ? fenceLines(block, before) : proseLines(block))
        sentences.push(sentence);
  }
  return sentences;
}

function proseLines(block: Block): Sentence[] {
  const { text } = block;
  const prose = masked(text);
  const cuts = Array.from(prose.matchAll(BREAK), (cut) => cut.index);
  const pieces = [0, ...cuts].flatMap((from, index) => {
    const to = cuts[index] ?? text.length;
    const label = LABEL.exec(prose.slice(from, to));
    if (!label) return [{ text: text.slice(from, to), labelled: false }];
    const lead = { text: text.slice(from, from + label.index), labelled: false };
    const outcome = { text: text.slice(from + label.index + label[0].length, to).replace(/^\*+/, ''), labelled: true };
    return /[\p{L}`]/u.test(lead.text) ? [lead, outcome] : [outcome];
  });
  return pieces.map((piece, index): Sentence => {
    const sentence = piece.text.replace(/\s+/g, ' ').trim();
    if (piece.labelled) return { text: sentence, words: sentence, commands: [], role: 'expected', block };
    const spans = codeSpans(sentence);
    const words = masked(sentence, spans).replace(/`+/g, '`');
    // After "Run:", even a program that we have never heard of is a command.
    const introduced = (from: number): boolean =>
      from < 40 && /^(\W*run|.*[:：])\W*$/i.test(sentence.slice(0, from)) && RUN.test(sentence.slice(0, from));
    const commands = spans
      .filter(
        ({ code, from }) => isCommand(code) || (introduced(from) && /^([a-z./][\w./-]*\s|true$|false$)/.test(code)),
      )
      .map(({ code }) => code.replace(/^\$ /, ''));
    const bare = spans.length === 0 ? /^\W*run\W*:[* ]*(.+)$/i.exec(sentence)?.[1] : undefined;
    if (bare && isBareCommand(bare)) return { text: sentence, words: 'Run:', commands: [bare], role: 'plain', block };
    const opens =
      index === 0 &&
      (block.kind === 'heading' || block.box !== undefined || /^(\*\*(?!run\W*\*)|step \d)/i.test(sentence));
    return { text: sentence, words, commands, role: opens ? 'title' : 'plain', block };
  });
}

function fenceLines(block: Block, before: Sentence | undefined): Sentence[] {
  const lead = before?.words ?? '';
  const isShell = SHELLS.test(block.language ?? '');
  const isSample =
    block.text.startsWith('#!') || (AUTHORING.test(lead) && !RUN.test(lead) && !/verif|commit/i.test(lead));
  if (isSample || (!isShell && block.language !== '')) return [];
  const lines = scriptLines(block.text);
  if (!isShell && !isCommand(lines.find(({ command }) => command)?.command ?? '')) return [];
  return lines.map(({ command, comment }) => {
    const label = LABEL.exec(comment) ?? /^(?=(should|must)\b)|^(=>|->|→)/i.exec(command ? '' : comment);
    const words = label ? comment.slice(label.index + label[0].length) : comment;
    return {
      text: words,
      words,
      commands: command ? [command] : [],
      role: label && !command ? 'expected' : 'plain',
      block,
    };
  });
}

function isCommand(code: string): boolean {
  return looksLikeCommand(callsIn(code.slice(0, 200).replace(/^(\$ |\()/, ''))[0]?.words ?? []);
}

/** Without backticks, "make sure that it builds" must not pass for a call to make. */
export function isBareCommand(line: string): boolean {
  const words = line.replace(/'[^']*'|"[^"]*"/g, '');
  return (
    isCommand(line) &&
    !/`|[\w)]\.$|\s(the|that|sure|should|must|is|are|and|with|to|for|in|shows?|returns?|pass(es)?|succeeds|[—–]|-)(\s|$)/.test(
      words,
    )
  );
}
