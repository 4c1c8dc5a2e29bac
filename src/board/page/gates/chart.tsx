import { count, formatDuration, oneLine } from '../../../text/format.ts';
import type { GatesView } from '../../model.ts';
import { Empty, Prose, rove } from '../parts.tsx';
import { href } from '../route.ts';
import { roundTime, tickLabel } from '../ticks.ts';

/** A column for each run that covered the whole tier. Like `doctor`, it holds the summed gate time to the budget. */
export function TierChart({ name, budget, runs }: GatesView['tiers'][number]) {
  const limit = budget?.budgetMs ?? null;
  const highest = Math.max(1, limit ?? 0, ...runs.map(({ ms }) => ms)) * 1.08;
  const tick = roundTime(highest / 4);
  const height = (ms: number) => `${(ms / highest) * 100}%`;
  const isOver = ({ ms }: { ms: number }) => limit !== null && ms > limit;
  const summary =
    budget?.state === 'report'
      ? `${budget.over} of the last ${count(budget.runs, 'run')} over budget · median ${formatDuration(budget.medianMs!)}`
      : limit === null && 'No budget is set';
  return (
    <figure class="card padded chart" aria-label={oneLine(name)}>
      <figcaption>
        <b>{oneLine(name)}</b> <span class="quiet">{summary}</span>
      </figcaption>
      {runs.length === 0 ? (
        <Empty>
          <Prose text="No `proofrun check` has measured all of these gates yet." />
        </Empty>
      ) : (
        <>
          <div class="plot" onKeyDown={rove}>
            {Array.from({ length: Math.floor(highest / tick) + 1 }, (_, index) => (
              <span class="rule" style={{ bottom: height(index * tick) }}>
                <small>{tickLabel(index * tick)}</small>
              </span>
            ))}
            {runs.map(({ run, ms }, index) => {
              const over = isOver({ ms });
              const label = `${run}: ${formatDuration(ms)}${over ? ', over budget' : ''}`;
              return (
                <a href={href('runs', run)} title={label} aria-label={label} tabIndex={index === 0 ? 0 : -1}>
                  <i class={over ? 'over' : ''} style={{ height: height(ms) }} />
                </a>
              );
            })}
            {limit !== null && (
              <span class="rule budget" style={{ bottom: height(limit) }}>
                <small>budget {tickLabel(limit)}</small>
              </span>
            )}
          </div>
          <p class="key">
            <span>
              <i class="phase-checks" /> summed gate time
            </span>
            {runs.some(isOver) && (
              <span>
                <i class="over" /> over budget
              </span>
            )}
            <span class="end">{count(runs.length, 'run')}, oldest first</span>
          </p>
        </>
      )}
    </figure>
  );
}
