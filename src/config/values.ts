import * as v from 'valibot';
import { DURATION, parseDuration } from './duration.ts';

// The kinds of value that settings have. A message here follows the setting's name.

/** A timer that is set for longer than about 24.8 days fires at once. */
const LONGEST_MS = 24 * 24 * 3_600_000;
const NEEDS_UNIT = 'must be a duration with its unit, such as "30s", "10m" or "1h30m"';

export const text = v.pipe(v.string(), v.regex(/\S/, 'must not be empty'));

export const texts = v.array(text);

/** An argument may be empty, as in `--tools ""`. */
export const commandLine = v.pipe(v.array(v.string()), v.minLength(1, 'must name a program'));

export const globs = v.array(
  v.pipe(
    v.string(),
    v.regex(/^(?!!?(?:.*\/)?\.\.(?:\/|$))!?[^!\s]/, "must list paths or globs inside the repository, with no '..'"),
  ),
);

export const positive = v.pipe(v.number(), v.integer('must be a whole number'), v.minValue(1, 'must be 1 or more'));

/** Described here, since a JSON Schema ends where the text becomes a number. */
export function duration(description: string) {
  return v.pipe(
    about(description, v.string(NEEDS_UNIT)),
    v.regex(DURATION, NEEDS_UNIT),
    v.transform(parseDuration),
    v.minValue(1, 'must be at least 1ms'),
    v.maxValue(LONGEST_MS, 'must be at most 576h'),
  );
}

export const network = v.picklist(['none', 'host']);

export const variables = v.array(
  v.pipe(v.string(), v.regex(/^(?:[^\s=*$]+\*?|\*)$/, 'must list names, such as "API_URL" or "VITE_*", and no values')),
);

const NEEDS_QUOTES = 'must list text in quotes, such as "3.10", or whole numbers';

export const matrix = v.record(
  v.pipe(
    v.string(),
    v.regex(/^[A-Za-z_]\w*$/, 'becomes a shell variable, so its name may hold only letters, digits and _'),
  ),
  v.pipe(
    v.array(v.pipe(v.union([text, v.pipe(v.number(), v.integer(NEEDS_QUOTES))], NEEDS_QUOTES), v.transform(String))),
    v.minLength(1, 'must list at least one value'),
  ),
);

/** A table whose keys the user chooses. */
export function named<Schema extends v.GenericSchema>(schema: Schema) {
  return v.record(v.pipe(v.string(), v.regex(/\S/, 'needs a name')), schema);
}

export function about<Schema extends v.GenericSchema>(description: string, schema: Schema) {
  return v.pipe(schema, v.description<v.InferOutput<Schema>, string>(description));
}
