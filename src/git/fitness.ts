import { abridge, Refusal } from '../text/refusal.ts';
import { fields } from './git.ts';
import type { Commit, Objects } from './objects.ts';

/** `merge-tree --write-tree` came with this version. */
const OLDEST_GIT = { major: 2, minor: 38 };

/** HEAD, once it is known that workspaces can be made from it. */
export async function workableHead(objects: Objects): Promise<Commit> {
  const [version, head] = await Promise.all([objects.git(['version']), objects.resolve('HEAD')]);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major < OLDEST_GIT.major || (major === OLDEST_GIT.major && minor < OLDEST_GIT.minor)) {
    throw new Refusal(`${version} is too old`, {
      hint: `Install git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later.`,
    });
  }
  if (!head) {
    throw new Refusal('this repository has no commit yet', {
      hint: 'Work is measured against HEAD. Make a first commit: git add -A && git commit -m "Start"',
    });
  }
  await refuseWhatWorkspacesLack(objects, head);
  return head;
}

async function refuseWhatWorkspacesLack(objects: Objects, head: Commit): Promise<void> {
  const listing = await objects.git(['ls-tree', '-r', '-z', '--full-tree', head.tree]);
  const pathOf = (line: string) => line.slice(line.indexOf('\t') + 1);
  const special = fields(listing).filter((line) => line.startsWith('160000') || line.endsWith('.gitattributes'));
  const hint = 'Workspaces would not have their real contents. `proofrun check` works here, since it runs in place.';

  if ([...(await objects.settings()).keys()].some((name) => /^remote\..*\.promisor$/.test(name))) {
    const reachable = await objects.git(['rev-list', '--objects', '--missing=print', head.tree]);
    if (/^\?/m.test(reachable)) {
      throw new Refusal('this partial clone lacks some of the files of HEAD, and a workspace holds them all', {
        hint: 'Fetch them with `git sparse-checkout disable`. You can make the checkout sparse again afterwards.',
      });
    }
  }

  const submodules = special.filter((line) => line.startsWith('160000')).map(pathOf);
  if (submodules.length > 0) throw new Refusal(`submodules are not supported: ${abridge(submodules)}`, { hint });

  for (const path of special.map(pathOf)) {
    const filter = /^[^#\n]*\sfilter=(lfs|git-crypt|crypt)\b/m.exec((await objects.read(head.tree, path)) ?? '')?.[1];
    if (filter) {
      throw new Refusal(`${filter === 'lfs' ? 'Git LFS' : filter} is not supported, and ${path} turns it on`, { hint });
    }
  }
}
