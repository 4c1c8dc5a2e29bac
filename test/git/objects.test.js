import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Objects } from '../../src/git/objects.ts';
import { project } from '../support/project.js';

test('files are read whole and in order, whatever their size or name, and what is no file is undefined', async () => {
  const files = { big: 'é'.repeat(300_000), empty: '', 'new\nline': 'x\n', 'dir/in': 'abc missing\n' };
  const { root } = project(files);
  const objects = new Objects({ root, gitDir: join(root, '.git') });
  const absent = ['gone', 'gone\ntoo', 'dir', '../out'];
  const paths = Object.keys(files).flatMap((path, at) => [absent[at], path]);
  const texts = await Promise.all(paths.map((path) => objects.read('HEAD', path)));
  expect(texts).toEqual(paths.map((path) => files[path]));
});

test('a git that cannot start is an error, not an absent file', async () => {
  const objects = new Objects({ root: '/no/such/folder', gitDir: '/no/such/folder/.git' });
  await expect(objects.read('HEAD', 'a')).rejects.toThrow('git could not read HEAD:a');
});
