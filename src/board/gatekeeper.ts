import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';

/** On any port, so that the board can be reached through `ssh -L`. */
const LOOPBACK = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;

const HEADERS = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy': `frame-ancestors 'none'`,
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
};

/** Every request carries the token in its query. A cookie would go to every other port of this machine too. */
export function gatekeeper(token: string): MiddlewareHandler {
  const expected = Buffer.from(token);
  return async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const { host = '', origin } = context.req.header();
    if (!LOOPBACK.test(host)) return context.text('The board answers only as 127.0.0.1 or localhost.\n', 403);
    if (origin !== undefined && origin !== `http://${host}`) {
      return context.text('The board answers only its own page.\n', 403);
    }
    const given = Buffer.from(context.req.query('token') ?? '');
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
      return context.text('Open the whole link that `proofrun board` printed. Each start has a new token.\n', 401);
    }
    return next();
  };
}
