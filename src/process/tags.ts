import { currentProcess } from './identity.ts';

/**
 * Every launch adds a mark, `@tag#supervisor#number;`, to this variable, and its descendants inherit it.
 * Marks add up, so the processes of a proofrun inside a check belong to that check too.
 */
const VARIABLE = 'PROOFRUN_TAGS';

let launches = 0;

/** How the marks of the tags with this prefix begin. */
export function tagMark(prefix: string): string {
  return `@${prefix.replace(/[^\w/.:-]/g, (character) => `%${character.charCodeAt(0).toString(16)}%`)}`;
}

/** What the marks of all this process's launches have in common. */
export function supervisorMark(): string {
  const { pid, started } = currentProcess();
  return `#${pid}.${started.replace(/\W/g, '')}#`;
}

export function markLaunch(tag: string): { mark: string; env: Record<string, string> } {
  const mark = `${tagMark(tag)}${supervisorMark()}${++launches};`;
  return { mark, env: { [VARIABLE]: (process.env[VARIABLE] ?? '') + mark } };
}

const MARKS = new RegExp(`(?:^|[\\0 ])${VARIABLE}=([^\\0 ]*)`);

export function hasMark(environment: string, mark: string): boolean {
  return MARKS.exec(environment)?.[1]?.includes(mark) ?? false;
}
