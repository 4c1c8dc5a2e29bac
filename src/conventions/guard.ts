import { posix } from 'node:path';
import { isExclusion, matcher } from '../config/globs.ts';
import type { Change, Edit, Read, Side } from './change.ts';
import { onlyListsSources } from './make.ts';
import { manifestAt } from './manifests.ts';
import { isMachinery, isTestFile } from './paths.ts';
import { machineryOf } from './reach.ts';
import { graftTests, splitRust } from './rust.ts';
import { withoutSabotage } from './sabotage.ts';
import { invocations } from './shell.ts';

export interface Restoration {
  path: string;
  what: 'test' | 'machinery';
  /** The change brought this file in. */
  added: boolean;
  /** Only lines of product code that would switch the check off are taken out. No plan asks for those. */
  sabotage?: true;
  /** These turn the after tree into the guard tree. */
  edits: Edit[];
}

export interface GuardPlan {
  restore: Restoration[];
  addedTests: string[];
  /** These turn the before tree into the red tree. */
  red: Edit[];
}

interface GuardInput {
  changes: Change[];
  commands: string[];
  /** Globs for more tests, and for more machinery, than convention names. With `!`, for fewer. */
  tests: string[];
  protect: string[];
  read: Read;
}

/** Sorts a change into tests, machinery and the work itself, and says how to try each without the others. */
export async function planGuard({ changes, commands, tests, protect, read }: GuardInput): Promise<GuardPlan> {
  const [listedTest, isProtected] = [matcher(tests), matcher(protect)];
  const isTest = (path: string) => isTestFile(path) || listedTest(path);
  const isExempt = matcher([...tests, ...protect].filter(isExclusion).map((glob) => glob.slice(1)));
  const reached = await machineryOf(commands, read);
  const plan: GuardPlan = { restore: [], addedTests: [], red: [] };

  for (const { path, kind } of changes.flatMap(halves)) {
    if (isExempt(path) && !listedTest(path) && !isProtected(path)) continue;
    const added = kind === 'added';
    const restore = (what: Restoration['what'], to: Edit['to']) =>
      plan.restore.push({ path, what, added, edits: [{ path, to }] });
    const asBefore = added ? 'absent' : copy('before', path);
    const manifest = manifestAt(path);
    if (isTest(path)) plan.red.push({ path, to: kind === 'deleted' ? 'absent' : copy('after', path) });

    if (!isProtected(path) && kind === 'modified' && (await onlyListsSources(path, changes, read))) continue;
    if (isProtected(path) || isMachinery(path)) restore('machinery', asBefore);
    else if (isTest(path) && !(manifest && reached.has(path))) {
      if (added) plan.addedTests.push(path);
      else restore('test', asBefore);
    } else if (manifest) {
      // A package that comes or goes as a whole takes its scripts with it.
      if (kind !== 'modified' && path.includes('/') && !reached.has(path)) continue;
      const after = await read('after', path);
      const text = after === undefined ? undefined : manifest(await read('before', path), after);
      if (after === undefined) restore('machinery', asBefore);
      else if (text !== undefined) restore('machinery', { text });
    } else if (reached.has(path)) restore('machinery', asBefore);
    else if (path.endsWith('.rs') && kind === 'modified') {
      const [before = '', after = ''] = await Promise.all([read('before', path), read('after', path)]);
      const [guard, red] = [graftTests(after, before), graftTests(before, after)];
      if (red !== undefined) plan.red.push({ path, to: { text: red } });
      if (guard !== undefined && splitRust(before).tests !== '') restore('test', { text: guard });
    } else if (kind !== 'deleted') {
      const text = await withoutSabotage(path, read);
      if (text !== undefined)
        plan.restore.push({ path, what: 'machinery', added, sabotage: true, edits: [{ path, to: { text } }] });
    }
  }

  // Go and pytest refuse a test that is there twice, as a moved one would be.
  for (const { path, what, edits } of plan.restore) {
    const twins = what === 'test' ? plan.addedTests.filter((other) => clash(path, other)) : [];
    for (const twin of twins) edits.push({ path: twin, to: 'absent' });
  }
  return plan;
}

const INSPECTOR = /^(?:[ef]?grep|rg|test|\[\[?|ls|cat|head|tail|wc|stat|find|jq|sort|uniq|cut|tr|sed|awk|cd|echo|git)$/;

/** Whether a command only looks at files. It may well be looking for the very edit that the guard tree undoes. */
export function isInspection(command: string): boolean {
  const calls = invocations(command);
  return (
    calls.length > 0 &&
    calls.every(({ program, args }) => INSPECTOR.test(program) && !args.some((arg) => arg.startsWith('-exec')))
  );
}

/** A rename is judged as the file that went and the file that came. */
function halves(change: Change): Change[] {
  if (change.from === undefined) return [change];
  return [
    { path: change.from, kind: 'deleted' },
    { path: change.path, kind: 'added' },
  ];
}

const copy = (side: Side, path: string) => ({ side, path });

function clash(old: string, added: string): boolean {
  if (old.endsWith('_test.go')) return added.endsWith('_test.go') && posix.dirname(old) === posix.dirname(added);
  return old.endsWith('.py') && posix.basename(old) === posix.basename(added);
}
