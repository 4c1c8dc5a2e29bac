import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findAgents } from '../../agents/resolve.ts';
import { expandGates } from '../../config/gates.ts';
import { openRecord } from '../../engine/open-record.ts';
import { git } from '../../git/git.ts';
import type { Repo } from '../../git/repo.ts';
import { sandboxProblem } from '../../process/sandbox.ts';
import { Ledger } from '../../record/ledger.ts';
import { loadConfig } from '../load-config.ts';
import { budgetOf, type Budget } from './budgets.ts';
import { findingsOn, type Finding } from './findings.ts';

export interface Examination {
  ledger: { state: 'disabled' | 'absent' | 'present'; rows: number; unreadable: number };
  budgets: Budget[];
  findings: Finding[];
  machine: { node: string; git: string; agents: string[]; sandbox: { available: boolean; problem: string | null } };
}

export async function examine(repo: Repo): Promise<Examination> {
  const config = loadConfig(repo.root);
  const hasRecord = config.ledger && existsSync(join(repo.gitDir, 'proofrun', 'record.db'));
  const opened = hasRecord ? new Ledger(openRecord(repo).store) : undefined;
  const size = opened?.size() ?? { rows: 0, unreadable: 0 };
  const ledger = size.rows > 0 ? opened : undefined;
  const [version, problem = null] = await Promise.all([git(['version'], { cwd: repo.root }), sandboxProblem()]);
  return {
    ledger: { state: ledger ? 'present' : config.ledger ? 'absent' : 'disabled', ...size },
    budgets: Object.keys(config.tiers).map((tier) => budgetOf(tier, config, ledger)),
    findings: ledger ? expandGates(config).flatMap((gate) => findingsOn(gate, ledger)) : [],
    machine: {
      node: process.versions.node,
      git: version.replace('git version ', ''),
      agents: findAgents(),
      sandbox: { available: problem === null, problem },
    },
  };
}
