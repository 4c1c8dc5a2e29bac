import { useState } from 'preact/hooks';
import type { Entry } from '../../../record/trail.ts';
import { oneLine } from '../../../text/format.ts';
import type { RunInbox } from '../../model.ts';
import { mayAct } from '../data.ts';
import { Empty, Mark, Problem, Prose, Section, When } from '../parts.tsx';
import { href, stepHref, useTitle } from '../route.ts';
import { Stop, useAction } from './action.tsx';
import { Decision } from './decision.tsx';

export const unreadIn = ({ messages }: RunInbox) => messages.filter(({ readAt }) => readAt === null);
export const waitingIn = (inbox: RunInbox) => inbox.decisions.length + unreadIn(inbox).length;

export function Inbox({ inboxes }: { inboxes: RunInbox[] }) {
  useTitle('Inbox');
  return (
    <>
      <div class="heading">
        <h1>Inbox</h1>
      </div>
      {inboxes.length === 0 && <Empty>No plan has been run here, so nothing waits for you.</Empty>}
      {inboxes.map((inbox) => (
        <OfRun key={inbox.run} inbox={inbox} />
      ))}
    </>
  );
}

function OfRun({ inbox }: { inbox: RunInbox }) {
  const { run, title, live, decisions, trail, problem } = inbox;
  const unread = unreadIn(inbox);
  const shown = [...unread.filter(({ id }) => id < (trail[0]?.id ?? 0)), ...trail];
  const read = useAction(run, 'inbox', () => 'The messages are marked as read.');
  const aside = (
    <p class="meta">
      <a href={href('runs', run)}>run {run}</a>
      {live ? <Stop run={run} /> : <span>not running</span>}
    </p>
  );
  return (
    <Section title={oneLine(title)} aside={aside}>
      {problem && <Problem text={`Its inbox cannot be read: ${problem}`} />}
      <div class="inbox">
        <div class="stack">
          {decisions.map((decision) => (
            <article key={decision.id} class="card need held">
              <header>
                <Mark status="held" />
                <a href={stepHref(run, decision.step)}>{oneLine(decision.step)}</a>
                <span class="quiet">{`${decision.kind} · ${decision.id}`}</span>
              </header>
              <Decision run={run} decision={decision} />
            </article>
          ))}
          {decisions.length === 0 && !problem && <p class="card empty">No decision waits for you.</p>}
        </div>
        <div class="card conversation">
          <h3>
            Messages and decisions
            {mayAct && unread.length > 0 && (
              <button disabled={read.busy} onClick={() => read.act({})}>
                Mark as read
              </button>
            )}
          </h3>
          <div class="entries" tabIndex={0}>
            {shown.toReversed().map((entry) => (
              <Said key={entry.id} entry={entry} unread={unread.some(({ id }) => id === entry.id)} />
            ))}
            {shown.length === 0 && <Empty>Nothing has been said.</Empty>}
          </div>
          {mayAct && <Composer inbox={inbox} />}
        </div>
      </div>
    </Section>
  );
}

const DEEDS: Record<Entry['kind'], string> = {
  message: 'wrote to',
  question: 'asked',
  decision: 'decided',
  step: 'added a step',
  stop: '',
  skip: '',
  refusal: 'got a refusal',
};

/** Who spoke comes from the bus's identity, so a step that is called "human" is still shown as an agent. */
function Said({ entry, unread }: { entry: Entry; unread: boolean }) {
  const { identity, from, to, step, kind, text, note, at, receipts = [] } = entry;
  const who = identity === 'human' ? 'You' : identity === 'agent' ? `The agent of ${from}` : from;
  const what = [DEEDS[kind], to === 'human' ? 'you' : to, step !== from && step && `about ${step}`]
    .filter(Boolean)
    .join(' ');
  const receipt = receipts.every(({ readAt }) => readAt)
    ? 'read'
    : receipts.every(({ deliveredAt }) => deliveredAt)
      ? 'delivered'
      : 'not yet delivered';
  return (
    <div class={`said by-${identity}`}>
      <small>
        <b>{oneLine(who)}</b> {oneLine(what)} · <When at={at} />
        {identity === 'human' && kind === 'message' && ` · ${receipt}`}
        {unread && <span class="tag held">unread</span>}
      </small>
      <p>
        <Prose text={[text, note].filter(Boolean).join('\n')} />
      </p>
    </div>
  );
}

function Composer({ inbox: { run, recipients } }: { inbox: RunInbox }) {
  const likeliest = ['running', 'held', 'pending'].flatMap((wanted) =>
    recipients.filter(({ status }) => status === wanted),
  );
  const [to, setTo] = useState((likeliest[0] ?? recipients[0])?.id ?? '');
  const [text, setText] = useState('');
  const { act, busy } = useAction(run, 'talk', ({ warning }) => {
    setText('');
    return warning ?? `Sent to ${to}.`;
  });
  return (
    <div class="form">
      <textarea
        rows={2}
        aria-label="Message"
        placeholder="A message for a step's agent"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <select aria-label="To" value={to} onChange={(event) => setTo(event.currentTarget.value)}>
        {recipients.map(({ id, status }) => (
          <option key={id} value={id}>{`${oneLine(id)} (${status})`}</option>
        ))}
      </select>
      <button class="primary" disabled={busy || !text.trim()} onClick={() => act({ to, text })}>
        Send
      </button>
    </div>
  );
}
