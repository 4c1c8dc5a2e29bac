import { useEffect, useState } from 'preact/hooks';
import type { Arguments } from '../../../bus/arguments.ts';
import type { Result } from '../../../bus/verbs.ts';
import { messageOf } from '../../../text/refusal.ts';
import { address, mayAct, request } from '../data.ts';
import { Prose } from '../parts.tsx';

type Action = 'decide' | 'talk' | 'stop' | 'inbox';

interface Receipt {
  text: string;
  refused?: boolean;
}

let announce: (receipt: Receipt) => void;

/** What became of the last action. It outlives the form, which an answered decision takes with it. */
export function Toast() {
  const [receipt, setReceipt] = useState<Receipt>();
  useEffect(() => void (announce = setReceipt), []);
  return (
    <div role="status">
      {receipt && (
        <p class={`toast notice ${receipt.refused ? 'failed' : 'proven'}`}>
          <span>
            <Prose text={receipt.text} />
          </span>
          <button onClick={() => setReceipt(undefined)}>Close</button>
        </p>
      )}
    </div>
  );
}

/** Puts `verb` to the run's bus as the human. `done` words the result. */
export function useAction<V extends Action>(run: string, verb: V, done: (result: Result<V>) => string) {
  const [busy, setBusy] = useState(false);
  const act = (args: Arguments<V>) => {
    setBusy(true);
    void request(address(`bus/${verb}`, { run }), { method: 'POST', body: JSON.stringify(args) })
      .then((reply) => announce({ text: done(JSON.parse(reply) as Result<V>) }))
      .catch((error: unknown) => announce({ text: messageOf(error), refused: true }))
      .finally(() => setBusy(false));
  };
  return { act, busy };
}

export function Stop({ run }: { run: string }) {
  const { act, busy } = useAction(run, 'stop', () => `Run ${run} was told to stop.`);
  const stop = () => confirm('Stop this run? Its work so far is kept.') && act({});
  return mayAct ? (
    <button class="danger" disabled={busy} onClick={stop}>
      Stop the run
    </button>
  ) : null;
}
