import type { Observer } from '../../engine/observer.ts';
import { openRecord } from '../../engine/open-record.ts';
import { supervise, type Supervision } from '../../engine/supervise.ts';
import { Objects } from '../../git/objects.ts';
import { findRepo } from '../../git/repo.ts';
import { allSteps } from '../../report/digest.ts';
import type { Report } from '../../report/document.ts';
import { conduct } from '../../runs/conduct.ts';
import { nextClockTime } from '../../runs/limits.ts';
import { notify } from '../../runs/notify.ts';
import { prepareRun, type RunOptions } from '../../runs/prepare.ts';
import { openPullRequest } from '../../runs/pull-request.ts';
import type { Amendments } from '../../runs/recovery.ts';
import { prepareResume, type ResumeOptions } from '../../runs/resume.ts';
import type { RunSpec } from '../../runs/spec.ts';
import { messageOf } from '../../text/refusal.ts';
import { print, say } from '../output.ts';
import { openRun } from '../results/open-run.ts';
import { openView } from '../view/open.ts';
import { announceDetached, detach } from './detach.ts';

interface Flags {
  until?: string;
  detach?: boolean;
  detached?: boolean;
  report?: string;
  json?: boolean;
}

export type RunFlags = Omit<RunOptions, 'until'> & Flags;
export type ResumeFlags = Omit<ResumeOptions, 'until'> & Flags;

interface Session extends Pick<Supervision, 'record' | 'run'> {
  objects: Objects;
  spec: RunSpec;
  remarks: string[];
  amendments?: Amendments;
}

export async function runPlan(file: string, flags: RunFlags): Promise<void> {
  const repo = findRepo();
  const record = openRecord(repo);
  if (flags.detach && !flags.detached) return detach(record, flags);
  const objects = new Objects(repo);
  await superviseSession({ record, objects, ...(await prepareRun(objects, file, withDeadline(flags))) }, flags);
}

export async function resumePlan(typed: string | undefined, flags: ResumeFlags): Promise<void> {
  const { repo, record, run } = openRun(typed, 'run');
  if (flags.detach && !flags.detached) return detach(record, flags);
  const { spec, remarks } = await prepareResume(record, run, withDeadline(flags));
  const objects = new Objects({ ...repo, root: spec.root });
  await superviseSession({ record, objects, spec, remarks, run: { resume: run.id }, amendments: flags }, flags);
}

function withDeadline<T extends Flags>(flags: T): Omit<T, 'until'> & { until: number | undefined } {
  return { ...flags, until: flags.until === undefined ? undefined : nextClockTime(flags.until) };
}

async function superviseSession(session: Session, flags: Flags): Promise<void> {
  const { record, objects, spec, remarks, amendments } = session;
  const observer: Observer = await openView({ json: flags.json });
  const { report, exit } = await supervise({ record, run: session.run, reportDir: flags.report, observer }, (run) => {
    if (amendments) record.runs.freeze(run.id, spec);
    for (const remark of [...remarks, ...record.runs.get(run.id)!.banner]) run.note(remark);
    if (flags.detached) announceDetached(run.id);
    return conduct(run, objects, spec, amendments);
  });
  process.exitCode = exit;
  await afterwards(session, report, flags.json ? say : print);
}

async function afterwards({ objects, spec }: Session, report: Report, tell: (text: string) => void): Promise<void> {
  const hasLanded = allSteps(report).some((step) => step.commit !== undefined);
  const signs = /^(true|yes|on|1)$/i.test((await objects.settings()).get('commit.gpgsign') ?? '');
  if (hasLanded && signs)
    tell(
      `Its commits are not signed. To sign them:\n  git rebase --force-rebase --gpg-sign ${report.base} ${report.branch}`,
    );

  if (hasLanded && spec.pullRequest && report.outcome !== 'stopped') {
    try {
      tell(`Pull request: ${await openPullRequest(objects, report)}`);
    } catch (error) {
      say(`error: the pull request was not opened: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
  const { run, outcome, caveat } = report;
  const problem = await notify(spec, { event: 'ended', run, outcome, caveat, report });
  if (problem) say(problem);
}
