import { namesRunner } from '../census/census.ts';
import { invocations } from './shell.ts';

const SEARCH = /^(?:! )?(?:[ef]?grep|rg)(?![^|]* -\w*f )(?: (?:'[^']*'|"[^"$`]*"|[^'"|;&<>$`()])*)$/;

/**
 * A command without the parts that look for a new test: a search in one of the `restored` files, or in a runner's
 * output. On the guard tree those fail for an honest change, and hide what the rest would say of a dishonest one.
 */
export function withoutSearches(command: string, restored: string[]): string {
  const isRestored = (arg: string) =>
    restored.some((path) => `${path}/`.startsWith(arg.replace(/^\.\/|\/$/g, '') + '/'));
  const parts = command.split(' && ').map((part) => {
    if (SEARCH.test(part)) return invocations(part)[0]?.args.some(isRestored) ? 'true' : part;
    const [, source = '', search = ''] = /^([^|]*?) *\| *(.*)$/.exec(part) ?? [];
    const runsTests = namesRunner(source) || /^(?:npm|pnpm|yarn|make) (?:run )?test\b/.test(source);
    return runsTests && SEARCH.test(search) ? source : part;
  });
  return parts.join(' && ');
}
