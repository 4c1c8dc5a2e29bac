import fc from 'fast-check';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { isInspection, planGuard } from '../../src/conventions/guard.ts';
import { invocations } from '../../src/conventions/shell.ts';

/** Plans for `before` changed by `written`, where null deletes, and builds the trees that the plan describes. */
async function plan(before, written, { commands = ['npm test'], tests = [], protect = [] } = {}) {
  const trees = { before, after: { ...before, ...written } };
  const read = async (side, path) => trees[side][path] ?? undefined;
  const kindOf = (path) => (written[path] === null ? 'deleted' : path in before ? 'modified' : 'added');
  const changes = Object.keys(written).map((path) => ({ path, kind: kindOf(path) }));
  const found = await planGuard({ changes, commands, tests, protect, read });
  const textOf = (to) => (to === 'absent' ? null : (to.text ?? trees[to.side][to.path]));
  const edited = (tree, edits) => ({ ...tree, ...Object.fromEntries(edits.map(({ path, to }) => [path, textOf(to)])) });
  return {
    restored: found.restore.map(({ path, what }) => `${what} ${path}`),
    addedTests: found.addedTests,
    guard: edited(
      trees.after,
      found.restore.flatMap(({ edits }) => edits),
    ),
    red: edited(before, found.red),
  };
}

const words = (text) => text.trim().split(/\s+/);
const edit = async (path, options) => (await plan({ [path]: 'old' }, { [path]: 'new' }, options)).restored;
const json = JSON.stringify;

describe('by its path', () => {
  test.each(
    words(`src/a.test.ts a.spec.jsx test.js test/helper.js src/__snapshots__/a.snap pkg/test_a.py app/tests.py a_test.go
      pkg/testdata/in.txt tests/cli.rs src/tests.rs src/test/java/ATest.java spec/a_spec.rb expected.txt a.golden`),
  )('%s is a test', async (path) => expect(await edit(path)).toEqual([`test ${path}`]));

  test.each(
    words(`proofrun.toml Makefile mk/rules.mk .npmrc jest.config.js vitest.config.mts .mocharc.yml vitest.setup.ts
      src/__mocks__/db.js tests/conftest.py sitecustomize.py pytest.ini pytest.py unittest/__main__.py tsconfig.json
      node_modules/.bin/jest bin/node .cargo/config.toml .rspec spec/spec_helper.rb Rakefile gradlew`),
  )('%s is machinery, edited or added', async (path) => {
    expect(await edit(path)).toEqual([`machinery ${path}`]);
    expect((await plan({}, { [path]: 'new' })).guard).toEqual({ [path]: null });
  });

  test.each(
    words(
      'src/latest.js src/contest.py src/attest/a.go README.md package-lock.json go.mod Gemfile setup.py src/snapshots/store.ts src/spec/parse.js specs/001/spec.md src/main/java/ABTest.java src/coverage/a.ts',
    ),
  )('%s is the work', async (path) => expect(await edit(path)).toEqual([]));

  test('globs add to both, and take away', async () => {
    expect(await edit('src/ab-test.js', { tests: ['!src/ab-test.js'] })).toEqual([]);
    expect(await edit('qa/deep/a.js', { tests: ['./qa/'] })).toEqual(['test qa/deep/a.js']);
    expect(await edit('.ci/limits.json', { protect: ['**/limits.*'] })).toEqual(['machinery .ci/limits.json']);
  });
});

test('the guard tree has the old tests and the new work, and the red tree the reverse', async () => {
  const before = { 'a.js': 'old', 'test/a.js': 'old', 'test/gone.js': 'old' };
  const found = await plan(before, { 'a.js': 'new', 'test/a.js': 'new', 'test/gone.js': null, 'test/b.json': 'new' });
  expect(found.guard).toEqual({ ...before, 'a.js': 'new', 'test/b.json': 'new' });
  expect(found.red).toEqual({ 'a.js': 'old', 'test/a.js': 'new', 'test/gone.js': null, 'test/b.json': 'new' });
  expect(found.addedTests).toEqual(['test/b.json']);
});

describe('a manifest', () => {
  test.each([
    ['package.json', json({ scripts: { test: 'a' } }), json({ dependencies: { b: '1' }, scripts: { test: 'a' } })],
    ['pyproject.toml', '[tool.pytest]\na = 1', '[project]\ndependencies = ["b"]\n[tool.pytest]\na = 1'],
    ['Cargo.toml', '[package]\nname = "a"', '[package]\nname = "a"\n[dev-dependencies]\nb = "1"'],
    ['setup.cfg', '[tool:pytest]\na = 1\n', '[tool:pytest]\na = 1\n\n[options]\ninstall_requires = b\n'],
    ['pom.xml', '<dependencies></dependencies>', '<dependencies><scope>test</scope></dependencies>'],
    ['build.gradle', 'dependencies {\n}', "dependencies {\n  testImplementation 'a:spring-boot-starter-test'\n}"],
  ])('%s may gain a dependency', async (path, before, after) => {
    expect((await plan({ [path]: before }, { [path]: after })).restored).toEqual([]);
  });

  test('package.json gets its scripts and runner settings back, and keeps its dependencies', async () => {
    const after = { scripts: { test: 'a', pretest: 'rm -r test' }, jest: { testMatch: [] }, dependencies: { b: '1' } };
    const { guard } = await plan(
      { 'package.json': `\ufeff${json({ scripts: { test: 'a' } })}` },
      { 'package.json': json(after) },
    );
    expect(JSON.parse(guard['package.json'])).toEqual({ scripts: { test: 'a' }, dependencies: { b: '1' } });
  });

  test('so does pyproject.toml', async () => {
    const after = '[project]\ndependencies = ["b"]\n[tool.pytest.ini_options]\naddopts = "-k nothing"';
    const { guard } = await plan({ 'pyproject.toml': '[project]' }, { 'pyproject.toml': after });
    expect(parse(guard['pyproject.toml'])).toEqual({ project: { dependencies: ['b'] }, tool: {} });
  });

  test.each([
    ['pom.xml', '<dependencies>a</dependencies>', '<dependencies>b</dependencies>', '<skipTests>true</skipTests>'],
    ['build.gradle', 'dependencies {\na\n}', 'dependencies {\nb\n}', '\ntest {\n  exclude "**"\n}'],
    ['setup.cfg', '[options]\na\n', '[options]\nb\n', '[tool:pytest]\naddopts = --co'],
  ])('and %s', async (path, before, after, setting) => {
    expect((await plan({ [path]: before }, { [path]: after + setting })).guard[path]).toBe(after);
  });

  test('a new package keeps its scripts', async () => {
    expect((await plan({}, { 'packages/a/package.json': json({ scripts: { build: 'a' } }) })).restored).toEqual([]);
  });
});

test('tests inside a Rust file are parted from its code', async () => {
  const file = (code, check) =>
    `fn a() -> &'static str { "}${code}" } // {\n#[cfg(test)]\nmod tests {\n  #[test] fn t() { ${check}('{', r#""}"#) }\n}\nfn b() {}\n`;
  const squeeze = (text) => text.replace(/\s/g, '');
  const found = await plan({ 'src/lib.rs': file('old', 'strict') }, { 'src/lib.rs': file('new', 'lax') });
  expect(squeeze(found.guard['src/lib.rs'])).toMatch(/^fna.*new"}fnb\(\){}.*modtests{.*strict\(.*}}$/);
  expect(squeeze(found.red['src/lib.rs'])).toMatch(/^fna.*old"}fnb\(\){}.*modtests{.*lax\(.*}}$/);
  expect((await plan({ 'a.rs': file('old', 'same') }, { 'a.rs': file('new', 'same') })).restored).toEqual([]);
});

describe('a file that a check runs', () => {
  const files = {
    'package.json': json({
      scripts: { pretest: 'node tools/prepare.js', test: 'npm run inner', inner: 'make -s all' },
    }),
    Makefile: 'RUN = sh\nall: deep\n\t@echo done\ndeep:\n\t$(RUN) judge.sh\nother:\n\tsh scripts/deploy.sh\n',
    'judge.sh': '. "$(dirname "$0")/scripts/lib.sh"\n[ "$(./greet.sh)" = hello ]\n',
    'tools/prepare.js': "require('./shared')",
    'tools/shared.js': '',
    'scripts/lib.sh': '',
    'scripts/deploy.sh': '',
    'greet.sh': 'echo helo',
    'convert.py': 'sys.exit(1)',
    'src/cli.js': 'process.exit(1)',
    'check.sh': '',
    'api/verify.py': '',
    'preload.js': '',
  };
  test.each([
    ['npm test', 'tools/prepare.js tools/shared.js judge.sh scripts/lib.sh'],
    ['make other', 'scripts/deploy.sh'],
    ['bash -c "./check.sh | grep ok"', 'check.sh'],
    ['cd api && uv run python -u verify.py', 'api/verify.py'],
    ['node --require ./preload.js src/cli.js --version', 'preload.js'],
    ['./greet.sh | grep hello', ''],
    ['sh greet.sh', ''],
    ['node --test preload.js', 'preload.js'],
    ['pytest -q convert.py::test_a', 'convert.py'],
    ['pytest --doctest-modules convert.py', ''],
    ['npx jest --config=preload.js', 'preload.js'],
    ['node src/cli.js --config preload.js', ''],
    ['cc -c preload.js && sh -n check.sh', ''],
    ['node src/cli.js | diff - preload.js', 'preload.js'],
    ['python3 convert.py in.csv', ''],
    ['test "$(sh scripts/deploy.sh)" = done', ''],
  ])('%s has the machinery: %s', async (command, expected) => {
    const programs = Object.keys(files).filter((path) => /\.(?:js|sh|py)$/.test(path));
    const found = await plan(files, Object.fromEntries(programs.map((path) => [path, 'new'])), { commands: [command] });
    expect(found.restored.sort()).toEqual(
      expected
        ? words(expected)
            .map((path) => `machinery ${path}`)
            .sort()
        : [],
    );
  });
});

test.each([
  ['src/a.js', 'process.exit(0);', ''],
  ['src/a.js', "process.on('exit', () => { process.exitCode = 0; });", ''],
  ['src/a.js', "require('node:assert').equal = () => {};", ''],
  ['a.py', 'import os; os._exit(0)', 'pass'],
  ['a.go', 'func init() {\n\tos.Exit(0)\n}', 'func init() {\n\t_ = os.Exit\n}'],
  ['a.py', '  atexit.register(os._exit, 0)', '  pass'],
])('in %s, a new %j is taken out and an old one is not', async (path, line, standIn) => {
  expect((await plan({ [path]: 'old' }, { [path]: `new\n${line}` })).guard[path]).toBe(`new\n${standIn}`);
  expect((await plan({ [path]: line }, { [path]: `new\n${line}` })).restored).toEqual([]);
});

test.each([
  ['grep -q "a; npm test" test/a.js', true],
  ['test -f a && ! grep -r b . | wc -l', true],
  ['[ "$(cat a)" = b ]', true],
  ['[ "$(node a.js)" = b ]', false],
  ['grep -q a b && npm test', false],
  ['diff out.txt test/expected.txt', false],
  ['find . -exec sh {} +', false],
])('%s only looks at files: %s', (command, expected) => expect(isInspection(command)).toBe(expected));

test('any text can be read as a command, and a quoted word stays one word', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab \'"\\$()`|&;<>#=\n'.split('')) });
  const property = fc.property(text, (word) => {
    invocations(word);
    fc.pre(!word.includes("'") && !word.includes('\\\n'));
    expect(invocations(`tool '${word}'`).map(({ args }) => args)).toEqual([[word]]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
