const MASK = '***';
const SECRET_NAME =
  /SECRET|TOKEN(?!S|IZ)|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|WEBHOOK|(^|_)(KEYS?|PASS|PAT|AUTH|DSN)(_|$)|_PWD$/i;
/** These say where a secret is or how it is used, and their values turn up in ordinary output. */
const ABOUT_A_SECRET =
  /_(FILE|PATH|DIR|SOCK|TYPE|NAME|USER(NAME)?|HOST|ENDPOINT|HELPER|MODE|METHOD|PROVIDER)$|^GIT_CONFIG_KEY_/i;
const URL_PASSWORD = /:\/\/[^\s:/@]*(:[^\s/@]+@)/g;
/** A variable may hold a whole configuration file, as OPENCODE_CONFIG_CONTENT does. */
const JSON_FIELD = /"([\w-]+)"\s*:\s*"((?:[^"\\]|\\.)*)"/g;
/** Masking `true` or `8080` would ruin a log and protect nothing. */
const SHORTEST = 6;

/** Each text to hide, with what stands in for it. */
function secretsOf(env: NodeJS.ProcessEnv): Map<string, string> {
  const secrets = new Map<string, string>();
  const fields = Object.values(env).flatMap((value = '') =>
    [...value.matchAll(JSON_FIELD)].map(
      ([, name, text]) => [name!.replace(/-|(?<=[a-z])(?=[A-Z])/g, '_'), text] as const,
    ),
  );
  for (const [name, value = ''] of [...Object.entries(env), ...fields]) {
    // With its delimiters, because a password such as "postgres" is an everyday word too.
    for (const [, password] of value.matchAll(URL_PASSWORD)) secrets.set(password!, `:${MASK}@`);
    if (!SECRET_NAME.test(name) || ABOUT_A_SECRET.test(name)) continue;
    const lines = value.split('\n').filter((line) => line.length >= 16);
    for (const form of [value, ...lines].map((text) => text.trim())) {
      if (form.length >= SHORTEST) secrets.set(form, MASK).set(JSON.stringify(form).slice(1, -1), MASK);
    }
  }
  return secrets;
}

export interface Masker {
  /** Gives the text that is safe to pass on, and holds back an end that may be the start of a secret. */
  push(text: string): string;
  /** Gives what was held back. */
  end(): string;
}

/** Makes maskers for the secrets in `env`: one for each stream of text. */
export function maskersFor(env: NodeJS.ProcessEnv): () => Masker {
  const secrets = secretsOf(env);
  if (secrets.size === 0) return () => ({ push: (text) => text, end: () => '' });
  const longestFirst = [...secrets.keys()].toSorted((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|'), 'g');

  function undecidedFrom(text: string, from: number): number {
    for (let at = Math.max(from, text.length - longestFirst[0]!.length + 1); at < text.length; at++) {
      const rest = text.slice(at);
      if (longestFirst.some((secret) => secret.length > rest.length && secret.startsWith(rest))) return at;
    }
    return text.length;
  }

  return () => {
    let held = '';
    function take(text: string, isLast: boolean): string {
      let safe = '';
      let done = 0;
      let limit = isLast ? text.length : undecidedFrom(text, 0);
      for (const match of text.matchAll(pattern)) {
        if (match.index >= limit) break;
        safe += text.slice(done, match.index) + secrets.get(match[0]);
        done = match.index + match[0].length;
        if (done > limit) limit = undecidedFrom(text, done);
      }
      held = text.slice(limit);
      return safe + text.slice(done, limit);
    }
    return { push: (text) => take(held + text, false), end: () => take(held, true) };
  };
}

let ownMaskers: (() => Masker) | undefined;

/** For the secrets in this process's environment, as it was at the first call. */
export function masker(): Masker {
  ownMaskers ??= maskersFor(process.env);
  return ownMaskers();
}

export function mask(text: string): string {
  const whole = masker();
  return whole.push(text) + whole.end();
}
