import { Family } from './family.ts';
import { tagMark } from './tags.ts';

/** Ends every surviving process whose launch had a tag with this prefix, whichever supervisor started it. */
export function endTagged(prefix: string): Promise<void> {
  return new Family(tagMark(prefix)).end('SIGTERM');
}
