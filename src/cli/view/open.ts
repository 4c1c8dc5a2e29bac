import type { Observer } from '../../engine/observer.ts';
import { renderTerminal } from '../../report/terminal.ts';
import { printJson } from '../output.ts';
import { publish, underActions } from './actions.ts';
import { outlet } from './outlet.ts';
import { plainProgress } from './plain.ts';

export interface Decision {
  id: string;
  step: string;
  question: string;
  options: string[];
}

export interface Decisions {
  pending(): Decision[];
  decide(id: string, choice: string): Promise<void>;
}

export interface ViewOptions {
  json?: boolean | undefined;
  decisions?: Decisions | undefined;
}

/** Shows a run as it goes, and its report at the end. With `json`, that report is all that stdout gets. */
export async function openView({ json }: ViewOptions): Promise<Observer> {
  const stream = json ? process.stderr : process.stdout;
  const out = outlet(stream);
  const progress = plainProgress(out);
  return {
    ...progress,
    end(report) {
      progress.end(report);
      if (json) printJson(report);
      else out.write(`\n${renderTerminal(report, out)}`);
      if (underActions()) publish(report, stream);
    },
  };
}
