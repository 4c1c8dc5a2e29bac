/** What a file is for, going by its path alone. */

const any = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));

const TEST_CASES = any(
  /[._-](?:test|spec|e2e|cy|test-d)\.(?:[cm]?[jt]sx?|py|go|rs|rb|sh|c|cc|cpp|exs)$/,
  /(?:^|\/)test[_-][^/]*\.(?:[cm]?[jt]s|py|rb|sh|c|cc|cpp)$/,
  /(?:^|\/)check_[^/]*\.c$/,
  /(?:^|\/)tests?\.(?:[cm]?[jt]s|py|rs|rb)$/,
  /(?:Tests?|IT)\.(?:java|kt)$/,
  /\.(?:bats|feature)$/,
);

const TEST_DATA = any(
  /(?:^|\/)(?:tests?|specs?|e2e|cypress|__tests__|(?:integration|unit)[_-]?[tT]ests?|androidTest|testFixtures)\//,
  /(?:^|\/)(?:test[_-]?data|fixtures?|__fixtures__|__snapshots__)\//,
  /\.(?:snap|snapshot|ambr|golden|expected|out|stdout|stderr)$|\.(?:approved|expected|golden)\.\w+$/,
);

/** Names that mean test data, unless the file is code. */
const RECORDINGS = /(?:^|\/)(?:(?:snapshots|goldens?|expected|cassettes)\/|(?:expected|golden)(?:[._-][^/]*)?$)/;

/** Product code and specifications, in folders that are named like those of tests. */
const LOOKALIKES = /(?:^|\/)(?:src\/main\/|(?:src|lib|app)\/specs?\/[^.]*\.\w+$|specs?\/.*\.md$)/;

/** Code that a runner loads around the tests without being asked. */
const HOOKS = any(
  /(?:^|\/)(?:conftest\.py|spec_helper\.rb|rails_helper\.rb|test_helper\.rb|junit-platform\.properties)$/,
  /(?:^|\/)(?:(?:jest|vitest|mocha|test|global)[._-]?[sS]etup[^/]*|setup[._-]?[tT]ests?)\.[cm]?[jt]sx?$/,
  /(?:^|\/)__mocks__\//,
);

const SETTINGS = any(
  /(?:^|\/)(?:proofrun\.toml|(?:GNU)?[mM]akefile|[^/]+\.mk|\.?[jJ]ustfile|Taskfile\.ya?ml|Rakefile|[^/]+\.rake)$/,
  /(?:^|\/)(?:jest|vitest|vite|playwright|cypress|karma|ava|babel|eslint|prettier|node)\.(?:[\w-]+\.)?(?:config|conf|workspace)\.[^/]+$/,
  /(?:^|\/)(?:vitest\.workspace\.\w+|[jt]sconfig[^/]*\.json|biome\.jsonc?|turbo\.json|bunfig\.toml|mocha\.opts)$/,
  /(?:^|\/)\.(?:npm|yarn|mocha|nyc|c8|tap|babel|swc|eslint|oxlint|prettier|coverage|pylint|shellcheck)rc(?:\.\w+)?$/,
  /(?:^|\/)\.(?:eslintignore|prettierignore|pnpmfile\.cjs|flake8|rspec|rubocop[^/]*\.yml|golangci\.\w+)$/,
  /(?:^|\/)(?:\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)|noxfile\.py|\.?mypy\.ini|\.?ruff\.toml|pyrightconfig\.json)$/,
  /(?:^|\/)(?:(?:site|user)customize(?:\.py|\/__init__\.py)|\.?clippy\.toml|\.cargo\/config(?:\.toml)?|nextest\.toml)$/,
  /(?:^|\/)(?:gradlew|mvnw|\.mvn\/.+)$/,
);

/** Files that would be found before the real runner or its assertions. */
const SHADOWS = any(
  /^(?:src\/)?(?:_?pytest|unittest|doctest|pluggy|mypy|ruff|flake8|coverage|tox)(?:\/__(?:init|main)__)?\.pyc?$/,
  /(?:^|\/)(?:node_modules|site-packages|\.venv)\//,
  /(?:^|\/)(?:node|npm|npx|python3?|pytest|jest|vitest|mocha|go|cargo|make|rspec)$/,
);

/** A file that a runner finds tests in, as against the data and helpers beside it. */
export const holdsCases = (path: string): boolean => TEST_CASES.test(path);

export function isTestFile(path: string): boolean {
  if (LOOKALIKES.test(path)) return false;
  return holdsCases(path) || TEST_DATA.test(path) || isHook(path) || (RECORDINGS.test(path) && !isCode(path));
}

const isHook = (path: string): boolean => HOOKS.test(path);

export const isMachinery = (path: string): boolean => isHook(path) || SETTINGS.test(path) || SHADOWS.test(path);

export const isCode = (path: string): boolean => /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|sh|bats)$/.test(path);
