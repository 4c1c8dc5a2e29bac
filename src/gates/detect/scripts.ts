import { invocations, type Invocation } from '../../conventions/shell.ts';

/** A package's scripts, or Deno's tasks, by name. */
export type Scripts = Map<string, string>;

const RUNS_ONE = /^(npm|pnpm|yarn|bun|deno|node)$/;
const RUNS_SEVERAL = /^(run-s|run-p|npm-run-all|concurrently)$/;
const IN_EVERY_PACKAGE = /^(turbo|lerna|nx|-r|--recursive|--workspaces|-ws|workspaces)$/;

export function scriptsIn(table: unknown): Scripts {
  const entries = Object.entries(table ?? {});
  return new Map(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string' && entry[1] !== ''));
}

/** Every program that a script starts, through the scripts that it calls here and in the workspace's `members`. */
export function callsOf(name: string, scripts: Scripts, members: () => Scripts[] = () => []): Invocation[] {
  const reached = new Set([name]);
  const calls: Invocation[] = [];
  for (const script of reached) {
    const lines = [`pre${script}`, script, `post${script}`].flatMap((each) => scripts.get(each) ?? []);
    for (const call of lines.flatMap((line) => invocations(line))) {
      calls.push(call);
      if (runsEverywhere(call)) {
        const names = call.args.flatMap((arg) => arg.split(/[=,]/));
        calls.push(...members().flatMap((own) => names.flatMap((each) => (own.has(each) ? callsOf(each, own) : []))));
      } else for (const called of calledBy(call, scripts)) reached.add(called);
    }
  }
  return calls;
}

function runsEverywhere({ program, args }: Invocation): boolean {
  const words = RUNS_ONE.test(program) ? args : [program];
  return words.some((word) => IN_EVERY_PACKAGE.test(word));
}

function calledBy({ program, args }: Invocation, scripts: Scripts): string[] {
  if (RUNS_ONE.test(program)) return args.filter((arg) => scripts.has(arg)).slice(0, 1);
  if (!RUNS_SEVERAL.test(program)) return [];
  // As in `run-s lint:*` and `concurrently "npm:lint:*"`.
  const wanted = args.flatMap((arg) => arg.replace(/^(npm|pnpm|yarn|bun):/, '').split(' '));
  const matches = (name: string, word: string) =>
    word.includes('*') ? name.startsWith(word.split('*')[0]!) : name === word;
  return [...scripts.keys()].filter((name) => wanted.some((word) => matches(name, word)));
}
