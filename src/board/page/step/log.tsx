import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { outputText } from '../../../report/digest.ts';
import type { LogWindow } from '../../model.ts';
import { address, useData } from '../data.ts';
import { Await, Empty } from '../parts.tsx';

export interface Owner {
  run: string;
  step: string;
}

export function Output({ text, none = 'Nothing was printed.' }: { text: string; none?: string }) {
  if (!text.trim()) return <Empty>{none}</Empty>;
  return (
    <pre class="output" tabIndex={0}>
      {outputText(text)}
    </pre>
  );
}

interface Props {
  owner: Owner;
  log: string;
  /** What the record kept, for when there is no file. */
  kept?: string | undefined;
  transcript?: boolean;
}

/** However long the log, the page holds one window of it. At the end, it follows what is added. */
export function Log({ owner, log, kept = '', transcript }: Props) {
  const [at, setAt] = useState<number>();
  const { data, error } = useData<LogWindow | null>(address('log', { ...owner, log, at }), at === undefined);
  // The controls must outlive the window that they move, or they would lose the focus.
  const last = useRef(data);
  if (data !== undefined) last.current = data;
  return (
    <Await loaded={{ data: last.current, error }}>
      {(window) =>
        window === null ? (
          <Output text={kept} />
        ) : (
          <>
            <Pane window={window} following={at === undefined} transcript={transcript} />
            {window.size > window.stride && (
              <Pager window={window} at={at ?? window.at} onMove={setAt} file={address('log.txt', { ...owner, log })} />
            )}
          </>
        )
      }
    </Await>
  );
}

function Pane(props: { window: LogWindow; following: boolean; transcript: boolean | undefined }) {
  const { window, following, transcript } = props;
  const pane = useRef<HTMLPreElement>(null);
  // Someone who has scrolled up is reading, and must not have the text moved from under them.
  const [held, setHeld] = useState<string>();
  useLayoutEffect(() => {
    if (!following) setHeld(undefined);
    if (!following || held === undefined) pane.current!.scrollTop = following ? pane.current!.scrollHeight : 0;
  }, [window.text, following, held]);
  const text = (following && held) || window.text;
  const onScroll = () => {
    const { scrollTop, scrollHeight, clientHeight } = pane.current!;
    if (following) setHeld(scrollHeight - scrollTop - clientHeight > 20 ? text : undefined);
  };
  return (
    <pre ref={pane} class="output" tabIndex={0} onScroll={onScroll}>
      {transcript ? text.split(/^(> .*)$/m).map((piece, index) => (index % 2 ? <b>{piece}</b> : piece)) : text}
    </pre>
  );
}

function Pager(props: { window: LogWindow; at: number; file: string; onMove: (at: number | undefined) => void }) {
  const { at, file, onMove } = props;
  const { size, stride } = props.window;
  const end = size - stride;
  const move = (to: number) => onMove(to >= end ? undefined : Math.max(0, to));
  return (
    <div class="pager">
      <button onClick={() => move(0)}>Start</button>
      <button onClick={() => move(at - stride)}>Earlier</button>
      <input
        type="range"
        aria-label="Place in the log"
        max={end}
        value={at}
        onInput={(event) => move(event.currentTarget.valueAsNumber)}
      />
      <button onClick={() => move(at + stride)}>Later</button>
      <button onClick={() => move(end)}>End</button>
      <span class="quiet">
        {bytes(at)} to {bytes(at + stride)} of {bytes(size)}
      </span>
      <a href={file} download="proofrun.log">
        Download
      </a>
    </div>
  );
}

function bytes(amount: number): string {
  return amount < 1e6 ? `${Math.round(amount / 1e3)} kB` : `${(amount / 1e6).toFixed(2)} MB`;
}
