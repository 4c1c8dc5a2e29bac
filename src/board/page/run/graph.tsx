import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { allSteps } from '../../../report/digest.ts';
import type { Report } from '../../../report/document.ts';
import { parentsOf, type Lane } from '../../../report/timeline.ts';
import { statusWord, timeOf } from '../../../report/words.ts';
import { count, oneLine } from '../../../text/format.ts';
import { Empty, Mark, rove, Section } from '../parts.tsx';
import { stepHref } from '../route.ts';
import { PADDING, place, wrap, type Block } from './layout.ts';

const SIZES = {
  named: { width: 156, height: 46, gap: 36 },
  narrow: { width: 128, height: 46, gap: 24 },
  small: { width: 22, height: 22, gap: 20 },
};
const MOST_NAMED = 60;
const MOST_STEPS = 2000;

export function Graph({ report, lanes }: { report: Report; lanes: Lane[] }) {
  const total = report.steps.length;
  const [named, setNamed] = useState(total <= MOST_NAMED);
  if (total < 2) return null;
  const toggle = (
    <label class="quiet">
      <input type="checkbox" checked={named} onChange={() => setNamed(!named)} /> Names
    </label>
  );
  return (
    <Section id="graph" title="Graph" aside={toggle}>
      <div class="card padded">
        {total > MOST_STEPS ? (
          <Empty>A graph of over {MOST_STEPS} steps is not drawn.</Empty>
        ) : (
          <Drawing report={report} lanes={lanes} named={named} />
        )}
      </div>
    </Section>
  );
}

function Drawing({ report, lanes, named }: { report: Report; lanes: Lane[]; named: boolean }) {
  const [frame, room] = useWidth();
  const size = SIZES[named ? (room < 500 ? 'narrow' : 'named') : 'small'];
  const mostColumns = Math.max(1, Math.floor((room - size.gap - PADDING) / (size.width + PADDING)));
  const parents = parentsOf(report);
  // Statuses change every second, and the shape hardly ever.
  const { blocks, links, undrawn } = useMemo(
    () => place(parents, size, mostColumns),
    [JSON.stringify([...parents]), size, mostColumns],
  );
  const bands = useMemo(() => wrap(blocks, links, size.gap, room), [blocks, room]);

  const steps = new Map(allSteps(report).map((step) => [step.id, step]));
  const critical = new Set(lanes.flatMap((lane) => (lane.critical ? lane.step.id : [])));
  const isCritical = (block: Block) => block.steps.some((id) => critical.has(id));
  const first = bands[0]?.blocks[0]?.steps[0];
  const node = (id: string) => {
    const step = steps.get(id)!;
    const word = statusWord(step.status, report.outcome);
    const label = oneLine(`${id}, ${word}${step.title === id ? '' : `: ${step.title}`}`);
    return (
      <a
        key={id}
        class={`node ${step.status}`}
        href={stepHref(report.run, id)}
        title={label}
        aria-label={label}
        tabIndex={id === first ? 0 : -1}
      >
        <Mark status={step.status} />
        {named && (
          <span>
            <b>{oneLine(id)}</b>
            <small>
              {[word, step.activity?.phase ?? (step.cached ? 'cached' : timeOf(step))].filter(Boolean).join(' · ')}
            </small>
          </span>
        )}
      </a>
    );
  };

  return (
    <div ref={frame} class={`graph ${named ? '' : 'small'} ${bands.length > 1 ? 'wrapped' : ''}`} onKeyDown={rove}>
      {bands.map(({ blocks: own, paths, left, top, width, height }) => (
        <div class="band" style={{ width: `${width}px`, height: `${height}px` }}>
          <svg viewBox={`${left} ${top} ${width} ${height}`} width={width} height={height} aria-hidden="true">
            {paths.map(({ link, d }) => (
              <path d={d} class={isCritical(link.from) && isCritical(link.to) ? 'critical' : ''} />
            ))}
          </svg>
          {own.map((block) => (
            <div
              class={block.steps.length > 1 ? 'block crowd' : 'block'}
              style={{
                left: `${block.x - block.width / 2 - left}px`,
                top: `${block.y - block.height / 2 - top}px`,
                grid: `auto-flow ${size.height}px / repeat(${block.columns}, ${size.width}px)`,
              }}
            >
              {block.steps.map(node)}
            </div>
          ))}
        </div>
      ))}
      {undrawn > 0 && (
        <p class="quiet">Not drawn: {count(undrawn, 'long link')}. A step's page lists all that it comes after.</p>
      )}
    </div>
  );
}

function useWidth() {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(Math.min(innerWidth, 1100));
  useLayoutEffect(() => {
    setWidth(frame.current!.clientWidth);
    const observer = new ResizeObserver(([entry]) => setWidth(entry!.target.clientWidth));
    observer.observe(frame.current!);
    return () => observer.disconnect();
  }, []);
  return [frame, width] as const;
}
