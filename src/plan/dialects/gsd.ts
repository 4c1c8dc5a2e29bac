import type { Dialect, Draft } from '../draft.ts';
import { placeOf, warn, type Page, type Range } from '../markdown.ts';
import { checksIn, filesIn, tagged, taskRanges } from './gsd-tags.ts';

/** One file of a phase. Its tasks run in order, and the graph is between files. */
interface Part {
  page: Page;
  /** As `numbersIn` gives them. */
  numbers: string;
  settings: string;
  /** Where `depends_on` is. */
  settingLine: number;
  wave: number;
  tasks: Draft[];
}

export const gsd: Dialect = {
  name: 'gsd',
  steps: '<task> tags',
  fit(page) {
    const isPlanFile = /^(wave|depends_on):/m.test(settingsOf(page));
    return taskRanges(page, isPlanFile).length > 0 ? 'sure' : undefined;
  },
  read(pages) {
    const parts = pages.map(readPart).filter(({ tasks }) => tasks.length > 0);
    for (const part of parts) {
      let before = predecessors(part, parts).map(({ tasks }) => tasks.at(-1)!);
      const at = placeOf(part.page, part.settingLine);
      for (const task of part.tasks) {
        task.after = before.map(({ id = '' }) => ({ id, at }));
        before = [task];
      }
    }
    return parts.flatMap(({ tasks }) => tasks);
  },
};

function settingsOf(page: Page): string {
  return (
    page.frontMatter ||
    (page.blocks.find(({ language, text }) => language === 'yaml' && /^(phase|wave):/m.test(text))?.text ?? '')
  );
}

/** Read by pattern, because this front matter is often not valid YAML as a whole. */
function setting(settings: string, key: string): string[] | undefined {
  const value = new RegExp(`^${key}:(.*(?:\\n[ \\t\\]-].*)*)`, 'm').exec(settings)?.[1];
  return value
    ?.replace(/\s#.*/g, '')
    .trim()
    .replace(/^\[|\]$/g, '')
    .split(/[,\n]/)
    .map((entry) =>
      entry
        .trim()
        .replace(/^- +/, '')
        .replace(/^["']|["']$/g, ''),
    )
    .filter((entry) => !/^(null|none|~|)$/.test(entry));
}

function readPart(page: Page, position: number, pages: Page[]): Part {
  const settings = settingsOf(page);
  const name =
    /(\d[\d.]*[a-z]?(?:-\d+[a-z]?)*)-PLAN\.md$/i.exec(page.file)?.[1] ?? (pages.length > 1 ? String(position + 1) : '');
  const ranges = taskRanges(page, true);
  if (ranges.length === 0 && pages.length > 1) warn(page, 0, 'this file has no <task>, so nothing in it runs');
  const tasks = ranges.map((range, index) => readTask(page, range, name ? `${name}.${index + 1}` : String(index + 1)));
  const claimed = new Set(tasks.flatMap(({ files = [] }) => files));
  const unclaimed = (setting(settings, 'files_modified') ?? []).filter((file) => !claimed.has(file)).slice(0, 100);
  for (const task of tasks) task.files = [...(task.files ?? []), ...unclaimed];
  // The file's own verification is due once its last task is.
  const last = tasks.findLast(({ kind }) => kind !== 'manual');
  const closing = tagged(page.lines.slice(ranges.at(-1)?.end).join('\n'), 'verification');
  if (last) last.commands = [...(last.commands ?? []), ...closing.flatMap((text) => checksIn(text, 'verify'))];
  const settingLine = Math.max(
    0,
    page.lines.findIndex((line) => line.startsWith('depends_on')),
  );
  return { page, numbers: numbersIn(name), settings, settingLine, wave: Number(setting(settings, 'wave')?.[0]), tasks };
}

function readTask(page: Page, range: Range, id: string): Draft {
  const text = page.lines.slice(range.start, range.end).join('\n');
  const opener = /<task[^>]*/.exec(text)?.[0] ?? '';
  const [title] = ['name', 'title', 'what-built', 'decision', 'action'].flatMap((tag) => tagged(text, tag));
  const verify = tagged(text, 'verify').flatMap((inside) => checksIn(inside, 'declared'));
  return {
    page,
    blocks: [],
    ...range,
    id,
    title: (title ?? /(?:name|title)="([^"]*)/.exec(opener)?.[1] ?? `Task ${id}`).replace(/^Task [\w.]+:\s*/, ''),
    done: page.finished,
    stage: 0,
    commands: [...tagged(text, 'acceptance_criteria').flatMap((inside) => checksIn(inside)), ...verify],
    files: tagged(text, 'files').flatMap(filesIn),
    kind: /type=["']?checkpoint/.test(opener) ? 'manual' : 'work',
  };
}

function predecessors(part: Part, parts: Part[]): Part[] {
  const names = setting(part.settings, 'depends_on');
  const found = (names ?? []).flatMap((name) => {
    const wanted = numbersIn(name.slice(name.lastIndexOf('/') + 1));
    const other = parts.find(({ numbers }) => numbers.endsWith(wanted));
    if (!other) warn(part.page, part.settingLine, `depends on plan ${name}, which is not part of this run`);
    return other && other !== part ? [other] : [];
  });
  if (found.length > 0) return found;
  if (Number.isNaN(part.wave)) return names ? [] : parts.slice(0, parts.indexOf(part)).slice(-1);
  return parts.filter(({ wave }) => wave < part.wave);
}

/** Plan 21-03 is also called `21-03-PLAN.md`, `03`, `3` and `21.3`, all of which end as "-21-3" does. */
function numbersIn(name: string): string {
  return `-${(name.match(/\d+[a-z]?\b/g) ?? [name]).map((each) => each.replace(/^0+(?=\d)/, '')).join('-')}`;
}
