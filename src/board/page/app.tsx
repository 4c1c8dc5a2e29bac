import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { BoardFacts, RunInbox, RunView } from '../model.ts';
import { address, useConnection, useData } from './data.ts';
import { Gates } from './gates/gates.tsx';
import { Toast } from './inbox/action.tsx';
import { Inbox, waitingIn } from './inbox/inbox.tsx';
import { Await, Empty } from './parts.tsx';
import { href, useRoute } from './route.ts';
import { Run } from './run/run.tsx';
import { Runs } from './runs.tsx';
import { Step } from './step/step.tsx';

export function Board({ facts }: { facts: BoardFacts }) {
  const route = useRoute();
  const [place = 'runs', id] = route;
  const connected = useConnection();
  const inboxes = useData<RunInbox[]>(address('inbox'));
  const run = useData<RunView>(place === 'runs' && id ? address('run', { run: id }) : undefined);
  const waiting = inboxes.data?.reduce((sum, inbox) => sum + waitingIn(inbox), 0) ?? 0;
  const inbox = inboxes.data?.find((each) => each.run === id);

  const views = new Map([
    ['runs', id ? <Await loaded={run}>{(view) => <InRun view={view} route={route} inbox={inbox} />}</Await> : <Runs />],
    ['inbox', <Await loaded={inboxes}>{(data) => <Inbox inboxes={data} />}</Await>],
    ['gates', <Gates />],
  ]);
  const bar = (
    <>
      <span class="repository">{facts.repository}</span>
      <nav aria-label="Board">
        {[...views.keys()].map((name) => (
          <a href={href(name)} aria-current={name === place ? 'page' : undefined}>
            {name[0]!.toUpperCase() + name.slice(1)}
            {name === 'inbox' && waiting > 0 && [' ', <span class="count">{waiting}</span>]}
          </a>
        ))}
      </nav>
      <span class={`pulse ${connected ? 'on' : ''}`}>{connected ? 'Live' : 'Offline'}</span>
    </>
  );
  return (
    <Frame bar={bar} route={route}>
      {!connected && (
        <p class="notice failed" role="alert">
          <b>Offline</b> This may be out of date. If the board was ended, run <code>proofrun board</code> for a new
          link.
        </p>
      )}
      {facts.readOnly && (
        <p class="notice pending">
          <b>Read-only</b> This board cannot act: {facts.readOnly}.
        </p>
      )}
      {views.get(place) ?? <Empty>There is no such view.</Empty>}
      <Toast />
    </Frame>
  );
}

export function Saved({ view }: { view: RunView }) {
  const route = useRoute();
  return (
    <Frame bar={<span class="repository">Saved report</span>} route={route}>
      <InRun view={view} route={route} inbox={undefined} />
    </Frame>
  );
}

function InRun({ view, route, inbox }: { view: RunView; route: string[]; inbox: RunInbox | undefined }) {
  const [, , section, step] = route;
  if (section === 'steps' && step) return <Step key={step} view={view} id={step} inbox={inbox} />;
  return <Run key={view.report.run} view={view} section={section} inbox={inbox} />;
}

function Frame({ bar, route, children }: { bar: ComponentChildren; route: string[]; children: ComponentChildren }) {
  const main = useRef<HTMLElement>(null);
  const visited = useRef(false);
  // A run's sections see to their own place on the page.
  useEffect(() => {
    if (visited.current && route.length !== 3) {
      scrollTo(0, 0);
      main.current!.focus({ preventScroll: true });
    }
    visited.current = true;
  }, [href(...route)]);
  return (
    <>
      <header class="top">
        <a class="brand" href={href()}>
          <span aria-hidden="true">✓</span>proofrun
        </a>
        {bar}
        <ThemeSwitch />
      </header>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
    </>
  );
}

/** The page follows the system until this is pressed. */
function ThemeSwitch() {
  const [dark, setDark] = useState(() => matchMedia('(prefers-color-scheme: dark)').matches);
  const flip = () => {
    document.documentElement.dataset.theme = dark ? 'light' : 'dark';
    setDark(!dark);
  };
  return (
    <button class="theme" onClick={flip} aria-label={`Use the ${dark ? 'light' : 'dark'} theme`} title="Light or dark">
      ◐
    </button>
  );
}
