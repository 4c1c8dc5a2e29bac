import { expect, test } from 'vitest';
import { renderAnnotations } from '../../src/report/annotations.ts';
import { renderJunit } from '../../src/report/junit.ts';
import { renderMarkdown } from '../../src/report/markdown.ts';
import { renderTerminal } from '../../src/report/terminal.ts';
import { filledWith, lab, night, report, STATUSES, step } from './samples.js';

const terminal = (document) => renderTerminal(document, { paint: (_, text) => text, columns: 80 });
const bare = STATUSES.map((status) => step(status, status));
const samples = [report(), report({ kind: 'run', steps: bare }), night(), lab(), filledWith('x')];

test.each(Object.entries({ terminal, renderMarkdown, renderJunit, renderAnnotations }))(
  '%s spells out no absent value',
  (_, render) => expect(samples.map(render).join('')).not.toMatch(/false|undefined|null|NaN|\[object/),
);
