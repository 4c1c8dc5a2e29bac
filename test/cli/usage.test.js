import { expect, test } from 'vitest';
import { project } from '../support/project.js';

test('an unknown option is bad usage, with a suggestion', async () => {
  const { code, stderr } = await project().run(['--versoin']);
  expect(stderr).toContain('Did you mean --version?');
  expect(code).toBe(2);
});

test('the help lists its groups in the order that a newcomer needs them', async () => {
  const { stdout } = await project().run(['--help']);
  expect(stdout.match(/^[A-Z]\w+:$/gm).slice(1, 6)).toEqual(['Checks:', 'Plans:', 'Results:', 'Steering:', 'Upkeep:']);
});
