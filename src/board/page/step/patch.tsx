import { diffWordsWithSpace, parsePatch, type StructuredPatch, type StructuredPatchHunk } from 'diff';
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { Some } from '../parts.tsx';

const LINES_AT_ONCE = 500;
/** Past these, marking the words that differ is slow and tells nothing. */
const MOST = { characters: 400, edits: 12 };
const LOOKS: Record<string, string> = { '+': 'added', '-': 'removed', '\\': 'aside', '@': 'hunk' };

export function Patch({ text, named }: { text: string; named?: boolean }) {
  const rows = useMemo(() => rowsOf(text, named), [text, named]);
  return (
    <div class={named ? 'patch named' : 'patch'}>
      <Some items={rows} step={LINES_AT_ONCE} />
    </div>
  );
}

function rowsOf(text: string, named: boolean | undefined): ComponentChildren[] {
  try {
    const files = parsePatch(text).filter(({ oldFileName }) => oldFileName !== undefined);
    if (files.length > 0) return files.flatMap((file) => fileRows(file, named));
  } catch {
    // A report cuts a long diff short, and then it does not parse. What there is must still be read.
  }
  return text.split('\n').map((line) => <Row look={LOOKS[line[0]!]}>{<Exact text={line} />}</Row>);
}

function fileRows(file: StructuredPatch, named: boolean | undefined): ComponentChildren[] {
  const names = [file.oldFileName, file.newFileName].flatMap((name) =>
    name && name !== '/dev/null' ? name.replace(/^[ab]\//, '') : [],
  );
  const asides = [
    file.isBinary && 'A binary file.',
    file.oldMode && file.newMode && `Mode ${file.oldMode} → ${file.newMode}.`,
    named && file.isDelete && 'Deleted.',
  ].filter(Boolean);
  return [
    named && (
      <div class="file">
        <Exact text={[...new Set(names)].join(' → ')} />
      </div>
    ),
    (asides.length > 0 || file.hunks.length === 0) && <Row look="aside">{asides.join(' ') || 'No line differs.'}</Row>,
    ...file.hunks.flatMap(hunkRows),
  ];
}

function hunkRows({ oldStart, newStart, lines }: StructuredPatchHunk): ComponentChildren[] {
  const partners = partnersIn(lines);
  let [before, after] = [oldStart, newStart];
  const rows = lines.map((line, index) => {
    const sign = line[0] ?? ' ';
    const numbers = [' -'.includes(sign) && before++, ' +'.includes(sign) && after++];
    return (
      <Row look={LOOKS[sign]} numbers={numbers} sign={sign}>
        <Words line={line} partner={partners.get(index)} />
      </Row>
    );
  });
  return oldStart > 1 ? [<Row look="hunk">⋯</Row>, ...rows] : rows;
}

/** Pairs each run of removed lines with the added lines that follow it. */
function partnersIn(lines: string[]): Map<number, string> {
  const partners = new Map<number, string>();
  for (const { index, 1: removed, 2: added } of lines
    .map((line) => line[0] ?? ' ')
    .join('')
    .matchAll(/(-+)(\+*)/g)) {
    for (let nth = 0; nth < Math.min(removed!.length, added!.length); nth++) {
      const [old, fresh] = [index + nth, index + removed!.length + nth];
      partners.set(old, lines[fresh]!).set(fresh, lines[old]!);
    }
  }
  return partners;
}

function Words({ line, partner }: { line: string; partner: string | undefined }) {
  const text = line.slice(1);
  const comparable = partner !== undefined && line.length + partner.length < 2 * MOST.characters;
  const words = comparable && diffWordsWithSpace(partner.slice(1), text, { maxEditLength: MOST.edits });
  if (!words) return <Exact text={text} />;
  return (
    <>
      {words.map(({ value, added, removed }) =>
        removed ? null : added ? (
          <mark>
            <Exact text={value} />
          </mark>
        ) : (
          <Exact text={value} />
        ),
      )}
    </>
  );
}

function Row(props: {
  look: string | undefined;
  numbers?: (number | false)[];
  sign?: string;
  children: ComponentChildren;
}) {
  return (
    <div class={`row ${props.look ?? ''}`}>
      <i>{props.numbers?.[0]}</i>
      <i>{props.numbers?.[1]}</i>
      <b>{props.sign}</b>
      <span>{props.children}</span>
    </div>
  );
}

/** Code that a person is to approve. A character that would hide or reorder any of it is spelled out. */
export function Exact({ text }: { text: string }) {
  const spelled = (char: string) => <u>U+{char.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}</u>;
  const pieces = text.replace(/\r$/, '').split(/((?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u);
  return <>{pieces.map((piece, index) => (index % 2 ? spelled(piece) : piece))}</>;
}
