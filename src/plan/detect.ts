import { Refusal, suggest } from '../text/refusal.ts';
import { gsd } from './dialects/gsd.ts';
import { kiro } from './dialects/kiro.ts';
import { native } from './dialects/native.ts';
import { openspec } from './dialects/openspec.ts';
import { plain } from './dialects/plain.ts';
import { ralph } from './dialects/ralph.ts';
import { ralphex } from './dialects/ralphex.ts';
import { specKit } from './dialects/spec-kit.ts';
import { superpowers } from './dialects/superpowers.ts';
import type { Dialect } from './draft.ts';
import type { Page } from './markdown.ts';

/** Of those that fit equally well, the first wins. */
const DIALECTS = [gsd, ralph, native, superpowers, specKit, kiro, ralphex, openspec, plain];
const FITS: ReturnType<Dialect['fit']>[] = ['possible', 'likely', 'sure'];

export function dialectNamed(name: string): Dialect {
  const wanted = name.toLowerCase().replace('radioactive-', '');
  const dialect = DIALECTS.find((each) => each.name === wanted);
  if (dialect) return dialect;
  throw new Refusal(`unknown dialect "${name}"`, {
    hint: suggest(
      name,
      DIALECTS.map((each) => each.name),
    ),
  });
}

export function detectDialect(pages: Page[]): Dialect {
  let best = { dialect: native, rank: -1 };
  for (const dialect of DIALECTS) {
    const rank = Math.max(...pages.map((page) => FITS.indexOf(dialect.fit(page))));
    if (FITS[rank] === 'sure') return dialect;
    if (rank > best.rank) best = { dialect, rank };
  }
  return best.dialect;
}
