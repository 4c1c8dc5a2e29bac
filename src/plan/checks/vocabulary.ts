function oneOf(...lines: string[]): RegExp {
  return new RegExp(`^(?:${lines.join(' ').replaceAll(' ', '|')})$`, 'i');
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}

// Programs, by what they do.

export const VERIFIERS = oneOf(
  'pytest py\\.test unittest tox nox jest vitest mocha ava tap bats rspec phpunit pest ctest busted gotestsum',
  'tsc tsgo vue-tsc svelte-check mypy pyright basedpyright py_compile compileall xcodebuild',
  'eslint oxlint stylelint markdownlint(-cli2?)? knip pylint flake8 bandit golangci-lint staticcheck govulncheck',
  'shellcheck actionlint yamllint hadolint rubocop phpstan psalm swiftlint ktlint',
);
/** These rewrite files unless told only to look. */
export const FORMATTERS = oneOf('prettier black isort rustfmt oxfmt fmt format pint php-cs-fixer swiftformat');
export const PROBES = oneOf('[ef]?grep rg test \\[\\[? diff cmp ls stat which jq true false gofmt');
export const DISPLAYS = oneOf(
  'cat echo printf head tail less more tree wc sort uniq cut tr awk sed find pwd sleep date du file bat nl column',
);
export const CHANGERS = oneOf(
  'rm rmdir unlink rimraf del-cli trash shx mv cp mkdir touch ln chmod chown tee dd truncate shred rsync tar unzip patch install xargs eval',
  'sudo kill pkill killall systemctl launchctl crontab apt(-get)? brew pip3? pipx gem nvm corepack',
  'pre-commit changeset semantic-release npm-check-updates ncu gh-pages surge np',
);
export const REMOTES = oneOf(
  'curl wget http ssh scp gh glab aws gcloud az kubectl vercel netlify flyctl fly heroku wrangler firebase supabase',
  'psql mysql sqlite3 redis-cli mongosh ansible-playbook twine docker docker-compose podman adb',
);
export const SERVERS = oneOf(
  'uvicorn gunicorn nodemon http\\.server http-server serve streamlit jupyter watch open xdg-open code vim? nano',
);
/** Every plain argument is a target to make. */
export const BUILDERS = oneOf('make just task rake turbo mvnw? gradlew? sbt');
/** The first plain argument says what they do. */
export const DISPATCHERS = oneOf(
  'npm pnpm yarn bun deno mise nx cargo go dotnet swift mix flutter dart zig bazel cmake composer stack cabal',
  'uv poetry pdm hatch pixi poe ruff ty biome playwright cypress next vite astro ng expo prisma openspec terraform helm cdk',
  'buf rails artisan manage\\.py mkdocs alembic',
);
export const INTERPRETERS = oneOf('node python[\\d.]* bash sh zsh ruby php perl tsx ts-node pwsh Rscript lua');

/** What may stand before the program that does the work. */
export const WRAPPERS = new RegExp(
  `^(?:(?:${[
    String.raw`[A-Z_][A-Z\d_]*=\S*|env|time|!|timeout \S+|xvfb-run(?: -a)?|(?:\S*/)?python[\d.]* -m`,
    String.raw`nice(?: -n \d+)?|nohup|rtk|cross-env|dotenv(?: -[ec] \S+)* --|conda run(?: -n \S+)?`,
    String.raw`(?:npx|bunx|uvx|(?:uv|poetry|pdm|pipenv|hatch) run|(?:bundle|pnpm(?: -r| --filter \S+)*|npm|yarn) exec)` +
      String.raw`(?: --(?:with|extra|group|project|directory|package|python) \S+| -\S+)*`,
  ].join('|')}) )+`,
);

// Calls whose words do not give them away, matched against the program and its arguments.

export const CHANGING_CALLS = anyOf(
  /^(npm|pnpm|yarn|bun) (ci|i|version|pack|dlx|x)( |$)|^yarn( -\S+)*$/,
  /^(go|flutter|dart) (get|mod|pub) |^(uv|poetry) (pip|lock|venv)\b/,
  /^(sed|perl|gofmt|goimports|gofumpt|shfmt|clang-format) (.* )?-[a-z]{0,2}[iw]/,
  /^(jest|vitest|playwright|npm|pnpm|yarn|bun) (.* )?-u( |$)/,
  /^(tox|nox|xcodebuild) .*\b(release|publish|deploy|archive|format)( |$)/,
  /^awk .*(system|>)/,
  /^(source|\.) (?!.*(activate|env))/,
);
export const SERVING_CALLS = anyOf(
  /^(flask run|rails s|php -S|vitest (watch|dev)|tsc (.* )?-w)( |$)|^vite$/,
  /^(cargo|go|dotnet|swift|flutter) run\b(?!.* --help)/,
);
export const VERIFYING_CALLS = anyOf(
  /^(test|\[\[?) |^cypress run|^cmake --build/,
  /^(node (-c|--check)|node (.* )?--test|(ba|z)?sh -n|php -l|ruby -c)( |$)/,
);

// Words in the name of a script, a target or a subcommand.

export const VERIFYING = oneOf(
  'tests? specs? checks? lint verify validate typecheck types tsc build compile assemble vet clippy analy[sz]e',
  'e2e unit smoke ci coverage cov nextest',
);
export const CHANGING = oneOf(
  'commit push pull fetch merge tag publish deploy release ship upload download send login provision',
  'unpublish deprecate yank submit promote dedupe unlink',
  'install uninstall add link update upgrade bump sync tidy fix write save record apply import insert backfill',
  'remove delete del rm drop destroy purge prune clean cleanup wipe reset rollback kill stop restart down',
  'migrate migrations? makemigrations seed dump archive restore convert rename move copy',
  'generate gen regen(erate)? codegen init create new setup bootstrap scaffold prep prepare',
);
/** In a name that starts with "test" or "check", other words only say what is tested. */
export const CHANGING_IN_A_CHECK = oneOf('update fix write record setup seed clean reset generate deploy publish and');
export const SERVING = oneOf('dev serve server runserver start watch preview up storybook daemon');

// Flags.

export const CHANGING_FLAGS = oneOf(
  '--?(fix(-only)?|write|apply|in-place|delete|exec(dir)?|bless|push|auto-?correct(-all)?)(=(?!false).*)?',
  '--?(snapshot-)?update(-?snapshots?)?(=(?!false).*)?',
);
export const SERVING_FLAGS = oneOf('--(watch(All)?|ui|reload|serve|interactive|open)(=true)?');
export const LOOKING_FLAGS = oneOf('--(check\\S*|diff|dry-run|list-different|verify-no-changes|test|lint)');
export const FLAGS_WITH_A_VALUE = oneOf(
  '--(filter|prefix|workspace|cwd|dir|directory|project|manifest-path|import|require|loader|tests) -[cfp] -pl workspace',
);

/** Words in the code of `node -e` or `python -c`. */
export const CHANGING_CODE = oneOf(
  '(write|append|unlink|rm|remove|mkdir|rename|copy|exec|spawn)\\w* delete drop makedirs dump save commit push install',
  'system subprocess listen mv cp touch publish deploy',
);
