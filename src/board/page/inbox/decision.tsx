import { howToDecide } from '../../../report/words.ts';
import { useState } from 'preact/hooks';
import type { RunInbox } from '../../model.ts';
import { mayAct } from '../data.ts';
import { Prose } from '../parts.tsx';
import { Patch } from '../step/patch.tsx';
import { useAction } from './action.tsx';

/** The test diff comes before the buttons, so that nobody approves what they have not scrolled past. */
export function Decision({ run, decision }: { run: string; decision: RunInbox['decisions'][number] }) {
  const { id, kind, question, options, freeText, testDiff } = decision;
  const [words, setWords] = useState('');
  const { act, busy } = useAction(
    run,
    'decide',
    ({ step, choice, needsResume }) =>
      `${step}: decided "${choice}".${needsResume ? ` \`proofrun resume ${run}\` goes on from there.` : ''}`,
  );
  const note = words.trim() || undefined;
  const isStandard = kind !== 'question' || freeText;
  return (
    <div class="decision" role="group" aria-label={`Decision ${id}`}>
      <p class="question">
        {kind === 'question' && <span class="tag">The agent asks</span>}
        <Prose text={question} />
      </p>
      {testDiff && <Patch text={testDiff} named />}
      {mayAct ? (
        <div class="form">
          <textarea
            rows={1}
            aria-label={freeText ? 'Your answer' : 'Note'}
            placeholder={freeText ? 'Your answer' : 'A note for the agent (optional)'}
            value={words}
            onInput={(event) => setWords(event.currentTarget.value)}
          />
          {freeText && (
            <button class="primary" disabled={busy || !note} onClick={() => act({ id, choice: words })}>
              Answer
            </button>
          )}
          {options.map((choice) => (
            <button
              class={isStandard ? `choice ${choice}` : ''}
              disabled={busy}
              onClick={() => act({ id, choice, note })}
            >
              {choice}
            </button>
          ))}
        </div>
      ) : (
        <p class="quiet">
          <Prose text={howToDecide(decision)} />
        </p>
      )}
    </div>
  );
}
