import { expect, test } from 'vitest';
import { project } from '../support/project.js';

test.for(['/proc/nowhere/out', 'proofrun.toml/out'])(
  "a report that cannot be written to %s is an error, and does not hide the run's own failure",
  async (dir) => {
    const repo = project({
      'proofrun.toml': '[gates.good]\nrun = "true"\n[gates.bad]\nrun = "echo own failure; false"',
    });
    const good = await repo.run(['check', 'good', '--json', '--report', dir]);
    expect([good.code, good.json.outcome, good.json.caveat]).toEqual([
      1,
      'failed',
      expect.stringContaining('could not be written'),
    ]);
    expect((await repo.run(['check', '--report', dir])).stdout).toMatch(/could not be written[^]*own failure/);
  },
);
