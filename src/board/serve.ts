import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { basename } from 'node:path';
import { createAdaptorServer } from '@hono/node-server';
import { Hono } from 'hono';
import { humanObjection } from '../bus/proof.ts';
import type { Repo } from '../git/repo.ts';
import type { RunRecord } from '../record/record.ts';
import { messageOf, Refusal } from '../text/refusal.ts';
import { api } from './api.ts';
import { gatekeeper } from './gatekeeper.ts';
import { page } from './html.ts';

/** Serves until the process ends. Port 0 is any free one. */
export async function serveBoard(repo: Repo, record: RunRecord, port: number) {
  const token = randomBytes(24).toString('base64url');
  const objection = humanObjection(record);
  const board = { repository: basename(repo.root), readOnly: objection?.message ?? null };
  const html = page({ board }, 'proofrun', 'The board needs JavaScript. `proofrun status` does not.');
  const app = new Hono()
    .use(gatekeeper(token))
    .get('/', (context) => context.html(html))
    .route('/api', api(repo, record, objection));

  const server = createAdaptorServer({ fetch: app.fetch }).listen(port, '127.0.0.1');
  await once(server, 'listening').catch((error: unknown) => {
    throw new Refusal(`cannot listen on port ${port}: ${messageOf(error)}`, {
      hint: 'Give another --port, or leave it out for any free one.',
    });
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    readOnly: board.readOnly,
  };
}
