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
  const trees = Map.groupBy(trials, ({ evidence, tree }) => `${evidence.on} ${tree}`);
  return (
    <>
      {[...trees].map(([key, own]) => (
        <div key={key} class="tree">
          <h4>
            Tried {TREES[own[0]!.evidence.on] || 'in the working tree'}{' '}
            {own[0]!.tree && <span class="quiet">tree {own[0]!.tree.slice(0, 12)}</span>}
          </h4>
          {own.map((trial) => (
            <TrialRow trial={trial} owner={owner} open={open} />
          ))}
        </div>
      ))}
    </>
  );
}

function TrialRow({ trial, owner, open }: { trial: Trial; owner: Owner | undefined; open: boolean }) {
  const { evidence, cached, log } = trial;
  const { on, status, name, command } = evidence;
  // On these trees a failure is what shows that the check can tell.
  const isExpected = status === 'failed' && ['before', 'red', 'mutant'].includes(on);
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
    <div class={isExpected ? 'expected' : ''}>
      <Fold summary={summary} open={open && (on === 'working' || (status !== 'passed' && !isExpected))}>
        {owner && log ? (
          <Log owner={owner} log={log} kept={evidence.output} />
        ) : (
          <Output
            text={evidence.output ?? ''}
            none={status === 'passed' ? 'The report keeps no output of a pass.' : undefined}
          />
        )}
        <Postmortem text={evidence.postmortem} />
      </Fold>
    </div>
  );
}

function Postmortem({ text }: { text: string | null | undefined }) {
  return text ? (
    <Fold summary="Postmortem" open>
      <Output text={text} />
    </Fold>
  ) : null;
}
