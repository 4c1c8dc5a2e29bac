import { expect, test } from 'vitest';
import { project } from '../support/project.js';

test('an unknown option is bad usage, with a suggestion', async () => {
  const { code, stderr } = await project().run(['--versoin']);
  expect(stderr).toContain('Did you mean --version?');
  expect(code).toBe(2);
});
