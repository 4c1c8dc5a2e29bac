import { useState } from 'preact/hooks';
import type { RunSummary } from '../../report/summary.ts';
import { dollars } from '../../report/words.ts';
import { formatDuration, oneLine } from '../../text/format.ts';
import type { RunsView } from '../model.ts';
import { address, useData } from './data.ts';
import { Await, Empty, OutcomeBadge, Prose, StatusBar, When } from './parts.tsx';
import { href, useTitle } from './route.ts';

const PAGE = 50;
const KINDS = { '': 'Every kind', run: 'Plans', check: 'Checks', verify: 'Verifications', mutants: 'Mutants' };

export function Runs() {
  useTitle('Runs');
  const [{ kind, limit }, setFilter] = useState({ kind: '', limit: PAGE });
  const loaded = useData<RunsView>(address('runs', { kind: kind || undefined, limit }));
  return (
    <>
      <div class="heading">
        <h1>Runs</h1>
        <select aria-label="Kind" onChange={(event) => setFilter({ kind: event.currentTarget.value, limit: PAGE })}>
          {Object.entries(KINDS).map(([value, label]) => (
            <option value={value}>{label}</option>
          ))}
        </select>
      </div>
      <Await loaded={loaded}>
        {({ runs, total }) => (
          <div class="card runs">
            {runs.map((run) => (
              <Row key={run.run} run={run} />
            ))}
            {runs.length === 0 && (
              <Empty>
                <Prose text={total > 0 ? 'There is no run of this kind.' : NONE_YET} />
              </Empty>
            )}
            {runs.length === limit && limit < total && (
              <button class="more" onClick={() => setFilter({ kind, limit: limit + PAGE })}>
                Show earlier runs
              </button>
            )}
          </div>
        )}
      </Await>
    </>
  );
}

const NONE_YET = 'This repository has no runs yet. Start one with `proofrun check` or `proofrun run PLAN.md`.';

function Row({ run }: { run: RunSummary }) {
  const qualifiers = [run.caveat, ...run.banner, run.scope !== null && `Scope: ${run.scope}`].filter(Boolean);
  return (
    <a class="run-row" href={href('runs', run.run)}>
      <OutcomeBadge outcome={run.outcome} />
      <span class="about">
        <b>
          <Prose text={oneLine(run.title) || run.kind} />
        </b>
        <small>
          {run.title === run.kind ? run.run : `${run.kind} ${run.run}`}
          {qualifiers.length > 0 && (
            <em>
              {' '}
              · <Prose text={oneLine(qualifiers.join(' · '))} />
            </em>
          )}
        </small>
      </span>
      <span class="tally">
        <StatusBar counts={run.counts} />
        <small>{run.summary}</small>
      </span>
      <span class="figures">
        {[formatDuration(run.ms), dollars(run.cost)].filter(Boolean).join(' · ')}
        <small>
          <When at={run.startedAt} />
        </small>
      </span>
    </a>
  );
}
