import type { Call } from './shell.ts';
import * as known from './vocabulary.ts';

/**
 * What a call does. `verifies` is a test runner, linter or compiler; `probes` has a telling exit status but is mostly
 * run for its output; `unknown` is a project's own program, which shows no sign of changing anything.
 */
export type Effect = 'verifies' | 'probes' | 'displays' | 'prepares' | 'changes' | 'serves' | 'reaches out' | 'unknown';

const { VERIFIERS, FORMATTERS, PROBES, DISPLAYS, CHANGERS, REMOTES, SERVERS, BUILDERS, DISPATCHERS, INTERPRETERS } =
  known;
const NEED_ARGUMENTS = [
  BUILDERS,
  DISPATCHERS,
  INTERPRETERS,
  FORMATTERS,
  PROBES,
  DISPLAYS,
  CHANGERS,
  REMOTES,
  SERVERS,
  /^(git|cd|source|export)$/,
];

export function effectOf({ words, writes }: Call): Effect {
  const [path = '', ...args] = unwrapped(words);
  const program = nameOf(path);
  const line = [program, ...args].join(' ');
  const isOneOf = (calls: RegExp[]): boolean => calls.some((call) => call.test(line));
  const has = (word: RegExp): boolean => args.some((arg) => word.test(arg));

  if (writes) return 'changes';
  if (/^([ef]?grep|rg)$/.test(path)) return 'probes';
  if (CHANGERS.test(program) || has(known.CHANGING_FLAGS) || isOneOf(known.CHANGING_CALLS)) return 'changes';
  if (/^(cd|pushd|export|set|source|\.)$|^\w+=/.test(path)) return 'prepares';
  if (program === 'git') return gitEffect(args);
  if (REMOTES.test(program)) return has(known.CHANGING) ? 'changes' : 'reaches out';
  if (SERVERS.test(program) || has(known.SERVING_FLAGS) || isOneOf(known.SERVING_CALLS)) return 'serves';
  if (VERIFIERS.test(program) || isOneOf(known.VERIFYING_CALLS)) return 'verifies';
  if (PROBES.test(path)) return 'probes';
  if (DISPLAYS.test(program)) return 'displays';
  if (FORMATTERS.test(program)) return has(known.LOOKING_FLAGS) ? 'verifies' : 'changes';
  if (INTERPRETERS.test(program)) return scriptEffect(program, args);
  if (BUILDERS.test(program)) return targetsEffect(program, args);
  return DISPATCHERS.test(program) ? subcommandEffect(program, args) : ownEffect(program, args);
}

/** Tells a command from a name, a path or a sentence in backticks. */
export function looksLikeCommand(words: string[]): boolean {
  const [path = '', ...args] = unwrapped(words);
  const isScript = /^(\.{1,2}|\.?[a-z][\w-]*)\/[\w./-]+$/.test(path) && !/\.(?!sh$|py$)\w+$|\/$/.test(path);
  if (isScript && (args.length > 0 || /^\.\/|\/bin\//.test(path))) return true;
  if (VERIFIERS.test(nameOf(path)) || path === 'make' || path !== words[0]) return !/^\w+=/.test(path);
  return /^[^=:{]/.test(args[0] ?? '') && NEED_ARGUMENTS.some((names) => names.test(path));
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/(?<=.)@.*/, '');
}

function unwrapped(words: string[]): string[] {
  if (words.length < 2) return words;
  const wrapper = known.WRAPPERS.exec(words.map((word) => word.replaceAll(' ', '_')).join(' '))?.[0];
  return wrapper ? words.slice(wrapper.split(' ').length - 1) : words;
}

function operands(args: string[]): string[] {
  return args.filter(
    (arg, index) => !/^[-+]|=|^workspace$/.test(arg) && !known.FLAGS_WITH_A_VALUE.test(args[index - 1] ?? ''),
  );
}

function gitEffect(args: string[]): Effect {
  const [verb = ''] = operands(args);
  const isAsking = args.some((arg) => /^--(check|exit-code|quiet|error-unmatch)$/.test(arg));
  if (/^(grep|check-ignore)$/.test(verb)) return 'probes';
  if (!/^(status|log|diff|show|ls-files|rev-parse|blame|describe)$/.test(verb)) return 'changes';
  return isAsking ? 'probes' : 'displays';
}

function scriptEffect(program: string, args: string[]): Effect {
  const flag = args.slice(0, 2).findIndex((arg) => /^(-[a-z]?[cep]|--eval)$/.test(arg));
  if (flag >= 0) {
    const code = args[flag + 1] ?? '';
    if (program.endsWith('sh'))
      return /^(exit \d+|true|false|(test|\[|grep) [^;&|>`$]*)$/.test(code) ? 'unknown' : 'changes';
    return /["'][wa]b?["']/.test(code) || code.split(/\W+/).some((word) => known.CHANGING_CODE.test(word))
      ? 'changes'
      : 'unknown';
  }
  const [script] = operands(args);
  if (script === undefined) return args.length > 0 ? 'displays' : 'serves';
  const rest = args.slice(args.indexOf(script) + 1);
  return (DISPATCHERS.test(nameOf(script)) ? subcommandEffect : ownEffect)(nameOf(script), rest);
}

function targetsEffect(program: string, args: string[]): Effect {
  // On the JVM a build customarily starts with `clean`, which removes only what the build makes.
  const isCustom = (name: string, index: number, all: string[]): boolean =>
    index === 0 && all.length > 1 && name === (/^(mvn|gradle|sbt)/.test(program) ? 'clean' : 'run');
  const effects = operands(args)
    .filter((...each) => !isCustom(...each))
    .map((name) => nameEffect(name, args));
  return (['changes', 'serves', 'unknown'] as const).find((effect) => effects.includes(effect)) ?? 'verifies';
}

function subcommandEffect(program: string, args: string[]): Effect {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const plain = operands(own.map((arg) => (program === 'npm' && arg === '-w' ? '--workspace' : arg)));
  const [name, ...more] = /^(run|run-script|task|exec)$/.test(plain[0] ?? '') ? plain.slice(1) : plain;
  if (name === undefined) return plain.length > 0 ? 'unknown' : 'displays';
  if (VERIFIERS.test(name)) return 'verifies';
  const effect = nameEffect(name, args);
  return effect === 'unknown' ? ownEffect(name, more) : effect;
}

function ownEffect(program: string, args: string[]): Effect {
  if (args.includes('--help')) return 'unknown';
  const verbs = operands(args).filter((arg) => /^[\w:-]+$/.test(arg));
  const effects = [program, ...verbs.slice(0, 3)].map((name) => nameEffect(name, args));
  return effects.find((effect) => effect === 'changes' || effect === 'serves') ?? effects[0] ?? 'unknown';
}

/** A script or target is judged by the words in its name: `test:unit`, `lint:fix`, `deploy.sh`. */
function nameEffect(name: string, args: string[]): Effect {
  // `test_delete.py` only tests a deletion.
  if (/^test_\w+\.\w+$|[._](test|spec)\.\w+$/.test(name)) return 'verifies';
  const words = name.split(/[^a-zA-Z\d]+|(?<=[a-z])(?=[A-Z])/);
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  if (has(/^(test|check|verify)/.test(name) ? known.CHANGING_IN_A_CHECK : known.CHANGING)) return 'changes';
  if (has(FORMATTERS))
    return has(/^(test|check|verify)$/i) || args.some((arg) => known.LOOKING_FLAGS.test(arg)) ? 'verifies' : 'changes';
  if (/^test.*:ui$/.test(name) || (has(known.SERVING) && !/^(test|check|lint|build|typecheck)\Wserver$/.test(name)))
    return 'serves';
  return has(known.VERIFYING) ? 'verifies' : 'unknown';
}
