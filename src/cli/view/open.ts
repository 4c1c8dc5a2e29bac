import type { Observer } from '../../engine/observer.ts';
import { renderTerminal } from '../../report/terminal.ts';
import { defuseJson, publish, underActions } from './actions.ts';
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
  return {
    ...progress,
    end(report) {
      progress.end(report);
      if (json) process.stdout.write(`${defuseJson(JSON.stringify(report, null, 2))}\n`);
      else out.write(renderTerminal(report, out));
      if (underActions()) publish(report, stream);
    },
  };
}
