import type { Observer } from '../../engine/observer.ts';
import { renderTerminal } from '../../report/terminal.ts';
import { printJson } from '../output.ts';
import { underActions } from './actions.ts';
import type { Decisions } from './decisions.ts';
import { outlet } from './outlet.ts';
import { plainProgress } from './plain.ts';

export interface ViewOptions {
  json?: boolean | undefined;
  decisions?: Decisions | undefined;
}

/** Shows a run as it goes, and its report at the end. With `json`, that report is all that stdout gets. */
export async function openView({ json, decisions }: ViewOptions): Promise<Observer> {
  const stream = json ? process.stderr : process.stdout;
  const out = outlet(stream);
  const redraws = stream.isTTY && process.env.TERM !== 'dumb';
  const progress = (redraws ? (await import('./live.ts')).liveProgress : plainProgress)(out, decisions);
  const actions = underActions() ? await import('./publish.ts') : undefined;
  return {
    ...progress,
    end(report) {
      progress.end(report);
      if (json) printJson(report);
      else out.write(renderTerminal(report, out));
      actions?.publish(report, stream);
    },
  };
}
