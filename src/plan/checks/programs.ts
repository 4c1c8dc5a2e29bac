import type { Call } from './shell.ts';

/**
 * What a call does. `verifies` is a test runner, linter or compiler; `probes` has a telling exit status but is mostly
 * run for its output; `unknown` is a project's own program, which shows no sign of changing anything.
 */
export type Effect = 'verifies' | 'probes' | 'displays' | 'prepares' | 'changes' | 'serves' | 'reaches out' | 'unknown';

const oneOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`, 'i');

const VERIFIERS =
  oneOf(`pytest py\\.test unittest tox nox jest vitest mocha ava tap bats rspec phpunit pest ctest busted tsc tsgo vue-tsc
  svelte-check eslint oxlint stylelint markdownlint(-cli2?)? mypy pyright basedpyright pylint flake8 bandit py_compile compileall
  golangci-lint staticcheck govulncheck gotestsum shellcheck actionlint yamllint hadolint rubocop phpstan psalm swiftlint ktlint knip xcodebuild`);
/** These rewrite files unless told only to look. */
const FORMATTERS = oneOf('prettier black isort rustfmt oxfmt fmt format pint php-cs-fixer swiftformat');
const PROBES = oneOf('[ef]?grep rg test \\[\\[? diff cmp ls stat which jq true false gofmt');
const DISPLAYS = oneOf(
  'cat echo printf head tail less more tree wc sort uniq cut tr awk sed find pwd sleep date du file bat nl column',
);
const CHANGERS =
  oneOf(`rm rmdir mv cp mkdir touch ln chmod chown tee dd truncate shred rsync tar unzip patch install sudo kill pkill killall
  xargs eval apt(-get)? brew pip3? pipx gem systemctl launchctl crontab pre-commit changeset semantic-release npm-check-updates ncu`);
const REMOTES =
  oneOf(`curl wget http ssh scp gh glab aws gcloud az kubectl vercel netlify flyctl fly heroku wrangler firebase supabase
  psql mysql sqlite3 redis-cli mongosh ansible-playbook twine docker docker-compose podman adb`);
const SERVERS = oneOf(
  'uvicorn gunicorn nodemon http\\.server http-server serve streamlit jupyter watch open xdg-open code vim? nano',
);
/** Programs whose first plain argument says what they do. */
const DISPATCHERS =
  oneOf(`npm pnpm yarn bun deno make just task rake mise turbo nx cargo go dotnet swift mvnw? gradlew? sbt mix flutter dart
  zig bazel cmake composer uv poetry pdm hatch ruff ty biome playwright cypress next vite astro ng expo prisma openspec terraform
  helm cdk buf rails artisan manage\\.py mkdocs stack cabal alembic`);
const INTERPRETERS = oneOf('node python[\\d.]* bash sh zsh ruby php perl tsx ts-node pwsh Rscript lua');
const WRAPPER =
  /^(?:(?:[A-Z_][A-Z\d_]*=\S*|env|time|!|timeout \S+|xvfb-run(?: -a)?|(?:npx|bunx|uvx|(?:uv|poetry|pdm|pipenv|hatch) run|(?:bundle|pnpm|npm|yarn) exec)(?: (?:--(?:with|extra|group|project|directory|package|python) \S+|-\S+))*|(?:\S*\/)?python[\d.]* -m) )+/;

const VERIFYING =
  oneOf(`tests? specs? checks? lint verify validate typecheck types tsc build compile vet clippy analy[sz]e e2e unit ci coverage cov
  nextest assemble smoke`);
const CHANGING =
  oneOf(`commit push publish deploy release ship install uninstall add remove delete del rm drop destroy purge prune clean cleanup wipe
  reset rollback migrate migrations? makemigrations seed generate gen regen(erate)? codegen init create new setup bootstrap scaffold update
  upgrade bump sync tidy fix write apply upload send merge archive restore import link tag kill stop restart down provision
 backfill dump fetch pull download convert rename move copy insert save login prep prepare record`);
const REWRITING = oneOf('update fix write record setup seed clean reset generate and');
const SERVING = oneOf('dev serve server runserver start watch preview up storybook daemon ui');
const CHANGING_FLAG =
  /^--?(fix(-only)?|write|apply|in-place|delete|exec(dir)?|bless|auto-?correct(-all)?|(snapshot-)?update(-?snapshots?)?|push)(=(?!false).*)?$/i;
const SERVING_FLAG = /^--(watch(All)?|ui|reload|serve|interactive|open)(=true)?$/;
const LOOKING_FLAG = /^--(check|diff|dry-run|list-different|verify-no-changes|test|lint)/;
const VALUE_FLAG =
  /^(--(filter|prefix|workspace|cwd|dir|directory|project|manifest-path|import|require|loader|tests)|-[CFfpw]|-pl|workspace)$/;
const WRITING_CODE =
  /\b(write\w*|append\w*|unlink\w*|rm\w*|remove\w*|delete|drop|mkdir\w*|makedirs|rename\w*|copy\w*|dump|save|commit|push|install|system|exec\w*|spawn\w*|subprocess|listen|mv|cp|touch|publish|deploy)\b|["'][wa]b?["']/i;

const SERVING_CALL = /^(flask run|rails s|php -S|tsc( \S+)* -w|vitest (watch|dev))( |$)/;

export function effectOf(call: Call): Effect {
  const [path = '', ...args] = unwrapped(call.words);
  const program = nameOf(path);
  if (call.writes || args.some((arg) => CHANGING_FLAG.test(arg) && !/^([ef]?grep|rg)$/.test(program))) return 'changes';
  if (/^(source|\.)$/.test(program)) return /activate$|env/.test(args[0] ?? '') ? 'prepares' : 'changes';
  if (/^(cd|pushd|export|set)$/.test(program) || /^\w+=/.test(path)) return 'prepares';
  if (program === 'git') return gitEffect(args);
  if (
    /^(sed|perl|gofmt|goimports|gofumpt|shfmt|clang-format)$/.test(program) &&
    args.some((arg) => /^-[a-z]{0,2}[iw]/.test(arg))
  )
    return 'changes';
  if (/^(test|\[\[?)$/.test(path)) return 'verifies';
  if (PROBES.test(path)) return 'probes';
  if (DISPLAYS.test(program)) return program === 'awk' && /system|>/.test(call.text) ? 'changes' : 'displays';
  if (CHANGERS.test(program)) return 'changes';
  if (REMOTES.test(program)) return args.some((arg) => CHANGING.test(arg)) ? 'changes' : 'reaches out';
  if (
    SERVERS.test(program) ||
    SERVING_CALL.test([program, ...args].join(' ')) ||
    args.some((arg) => SERVING_FLAG.test(arg))
  )
    return 'serves';
  if (FORMATTERS.test(program)) return args.some((arg) => LOOKING_FLAG.test(arg)) ? 'verifies' : 'changes';
  // In a JavaScript test runner, -u rewrites the snapshots.
  if (/^(jest|vitest|playwright|npm|pnpm|yarn|bun)$/.test(program) && args.includes('-u')) return 'changes';
  // These run whatever they are given.
  if (/^(tox|nox|xcodebuild)$/.test(program) && args.some((arg) => arg !== 'clean' && CHANGING.test(arg)))
    return 'changes';
  if (VERIFIERS.test(program)) return 'verifies';
  if (INTERPRETERS.test(program)) return scriptEffect(program, args);
  if (DISPATCHERS.test(program)) return subcommandEffect(program, args);
  return ownEffect(program, args);
}

/** Tells a command from a name, a path or a sentence in backticks. */
export function looksLikeCommand(words: string[]): boolean {
  const [path = '', ...args] = unwrapped(words);
  const program = nameOf(path);
  if (/^(\.{1,2}\/|\.?[a-z][\w-]*\/)[\w./-]+$/.test(path) && !/\.(?!sh$|py$)\w+$|\/$/.test(path)) {
    if (args.length > 0 || path.startsWith('./') || /\/bin\//.test(path)) return true;
  }
  if (VERIFIERS.test(program) || path === 'make' || path !== words[0]) return path !== '' && !/^\w+=/.test(path);
  const known = [
    FORMATTERS,
    PROBES,
    DISPLAYS,
    CHANGERS,
    REMOTES,
    SERVERS,
    DISPATCHERS,
    INTERPRETERS,
    /^(git|cd|source|export)$/,
  ];
  return (
    args.length > 0 &&
    path === path.toLowerCase() &&
    !/^[=:{]/.test(args[0] ?? '') &&
    known.some((names) => names.test(path))
  );
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/(?<=.)@.*/, '');
}

function unwrapped(words: string[]): string[] {
  if (words.length < 2) return words;
  const wrapper = WRAPPER.exec(words.map((word) => word.replaceAll(' ', '_')).join(' '))?.[0];
  return wrapper ? words.slice(wrapper.split(' ').length - 1) : words;
}

function operands(args: string[]): string[] {
  return args.filter(
    (arg, index) => !/^[-+]|=/.test(arg) && arg !== 'workspace' && !VALUE_FLAG.test(args[index - 1] ?? ''),
  );
}

function gitEffect(args: string[]): Effect {
  const [verb = ''] = operands(args);
  if (
    /^(grep|check-ignore)$/.test(verb) ||
    args.some((arg) => /^--(check|exit-code|quiet|error-unmatch)$/.test(arg) && /^(diff|ls-files)$/.test(verb))
  )
    return 'probes';
  return /^(status|log|diff|show|ls-files|rev-parse|blame|describe)$/.test(verb) ? 'displays' : 'changes';
}

function scriptEffect(program: string, args: string[]): Effect {
  if (args.includes('--test') || /^(node -(c|-check)|(ba|z)?sh -n|php -l|ruby -c)$/.test(`${program} ${args[0]}`))
    return 'verifies';
  const code = args.findIndex((arg) => /^(-[a-z]?[cep]|--eval)$/.test(arg));
  if (code >= 0 && code <= 1) {
    const inline = args[code + 1] ?? '';
    // A shell's inline script could hold anything, and would need all of this again.
    return WRITING_CODE.test(inline) ||
      (program.endsWith('sh') && !/^(exit \d+|true|false|(test|\[|grep) [^;&|>`$]*)$/.test(inline))
      ? 'changes'
      : 'unknown';
  }
  const [script] = operands(args);
  if (script === undefined) return args.length > 0 ? 'displays' : 'serves';
  const rest = args.slice(args.indexOf(script) + 1);
  return DISPATCHERS.test(nameOf(script)) ? subcommandEffect(nameOf(script), rest) : ownEffect(nameOf(script), rest);
}

function subcommandEffect(program: string, args: string[]): Effect {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  // To pnpm, -w takes no value.
  const [first, ...rest] = operands(program === 'pnpm' ? own.filter((arg) => arg !== '-w') : own);
  if (first === undefined)
    return /^(make|cmake)$/.test(program)
      ? 'verifies'
      : program === 'yarn'
        ? 'changes'
        : program === 'vite'
          ? 'serves'
          : 'displays';
  if (
    /^(npm|pnpm|yarn|bun) (ci|i|version|pack|dlx|x)$|^(go|flutter|dart) (get|mod|pub)$|^(uv|poetry) (pip|lock|venv)$/.test(
      `${program} ${first}`,
    )
  )
    return 'changes';
  if (/^(make|just|task|rake|mvnw?|gradlew?|turbo|sbt)$/.test(program)) {
    // Every operand is a target. A clean before the build only removes what the build makes.
    const effects = [first, ...rest]
      .filter((name) => name !== 'run' && (name !== 'clean' || rest.length === 0))
      .map((name) => nameEffect(name, args));
    return (['changes', 'serves', 'unknown'] as const).find((effect) => effects.includes(effect)) ?? 'verifies';
  }
  const [name, ...more] = /^(run|run-script|task|exec)$/.test(first) ? rest : [first, ...rest];
  if (program === 'cypress' && first === 'run') return 'verifies';
  if (first === 'run' && /^(cargo|go|dotnet|swift|flutter)$/.test(program))
    return args.includes('--help') ? 'unknown' : 'serves';
  if (name === undefined) return 'unknown';
  const effect = nameEffect(name, args);
  if (effect !== 'unknown') return effect;
  return VERIFIERS.test(name) ? 'verifies' : ownEffect(name, more);
}

/** A script or target is judged by the words in its name: `test:unit`, `lint:fix`, `deploy.sh`. */
function nameEffect(name: string, args: string[]): Effect {
  const words = name.split(/[^a-zA-Z\d]+|(?<=[a-z])(?=[A-Z])/).filter(Boolean);
  const isCheck =
    words.some((word) => /^(tests?|spec|check|verify|validate)$/i.test(word)) ||
    args.some((arg) => LOOKING_FLAG.test(arg));
  if (words.some((word) => FORMATTERS.test(word))) return isCheck ? 'verifies' : 'changes';
  // `test_delete.py` tests a deletion, but `test:update` and `deploy-test.sh` do what they say.
  const isTestFile = /^test_\w+\.\w+$|[._](test|spec)\.\w+$/.test(name);
  const changing = /^(test|check|verify)/.test(name) ? REWRITING : CHANGING;
  if (!isTestFile && words.some((word) => changing.test(word))) return 'changes';
  if (
    !isTestFile &&
    words.some(
      (word) => SERVING.test(word) && !(isCheck && word === 'server') && (word !== 'ui' || /^test.*:ui$/.test(name)),
    )
  )
    return 'serves';
  return isTestFile || words.some((word) => VERIFYING.test(word)) ? 'verifies' : 'unknown';
}

function ownEffect(program: string, args: string[]): Effect {
  if (args.includes('--help')) return 'unknown';
  const names = [
    program,
    ...operands(args)
      .filter((arg) => /^[\w:-]+$/.test(arg))
      .slice(0, 3),
  ];
  const effects = names.map((name) => nameEffect(name, args));
  return effects.find((effect) => effect === 'changes' || effect === 'serves') ?? effects[0] ?? 'unknown';
}
