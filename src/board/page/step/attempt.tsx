import { ending, TREES } from '../../../report/words.ts';
import { oneLine } from '../../../text/format.ts';
import type { Attempt, Trial, Turn } from '../../model.ts';
import { Fold, Mark } from '../parts.tsx';
import { Changes } from './changes.tsx';
import { Log, Output, type Owner } from './log.tsx';

export function AttemptCard({ attempt, owner, newest }: { attempt: Attempt; owner: Owner; newest: boolean }) {
  const { number, turns, trials } = attempt;
  const of = (purpose: Turn['purpose']) =>
    turns.map(
      (turn) => turn.purpose === purpose && <TurnRows key={turn.number} turn={turn} owner={owner} open={newest} />,
    );
  return (
    <article class="card attempt" aria-label={`Attempt ${number}`}>
      {(turns.length > 0 || number > 1) && (
        <h3>
          Attempt {number} {!newest && <span class="tag">superseded</span>}
        </h3>
      )}
      {of('work')}
      <Trials trials={trials} owner={owner} open={newest} />
      {of('review')}
    </article>
  );
}

function TurnRows({ turn, owner, open }: { turn: Turn; owner: Owner; open: boolean }) {
  return (
    <>
      <h4>
        {turn.purpose === 'review' ? 'Review by' : 'Turn of'} {oneLine(turn.agent)}{' '}
        <span class="quiet">{oneLine(turn.ending ?? 'has not ended')}</span>
      </h4>
      <Fold summary="Prompt">
        <Output text={turn.prompt} />
      </Fold>
      <Fold summary="What the agent said and did" open={open}>
        <Log owner={owner} log={turn.log} kept={turn.message} transcript />
      </Fold>
      <Postmortem text={turn.postmortem} />
      {turn.change && (
        <Fold summary="What this turn changed">
          <Changes comparison={turn.change} />
        </Fold>
      )}
    </>
  );
}

/** Checks, under the tree that each was tried on. With `open`, the output that matters most is in view. */
export function Trials({ trials, owner, open }: { trials: Trial[]; owner: Owner | undefined; open: boolean }) {
  const treeOf = (trial: Trial | undefined) => trial && `${trial.evidence.on} ${trial.tree}`;
  return (
    <>
      {trials.map((trial, index) => {
        const { evidence, tree, cached, log } = trial;
        const { on, status, name, command } = evidence;
        // On these trees a failure is what shows that the check can tell.
        const isExpected = status === 'failed' && (on === 'red' || on === 'before');
        const summary = (
          <>
            <Mark status={status === 'passed' ? 'passed' : 'failed'} />
            <span class="clipped">
              {name !== command && <b class="gate">{oneLine(name)}</b>}
              <code>{oneLine(command)}</code>
            </span>
            <span class="quiet end">{ending({ ...evidence, on: 'working' }) + (cached ? ', reused' : '')}</span>
          </>
        );
        return (
          <div key={index} class={isExpected ? 'trial expected' : 'trial'}>
            {treeOf(trial) !== treeOf(trials[index - 1]) && (
              <h4>
                Tried {TREES[on] || 'in the working tree'} {tree && <span class="quiet">tree {tree.slice(0, 12)}</span>}
              </h4>
            )}
            <Fold summary={summary} open={open && (on === 'working' || (status !== 'passed' && !isExpected))}>
              {owner && log ? (
                <Log owner={owner} log={log} kept={evidence.output} />
              ) : (
                <Output text={evidence.output ?? ''} none="The report keeps the output of failures only." />
              )}
              <Postmortem text={evidence.postmortem} />
            </Fold>
          </div>
        );
      })}
    </>
  );
}

function Postmortem({ text }: { text: string | null | undefined }) {
  return text ? (
    <Fold summary="Postmortem" open>
      <Output text={text} />
    </Fold>
  ) : null;
}
