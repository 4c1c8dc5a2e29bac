import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { callsIn, declared, everyCommand, inlines, pages, read, ROOT, topics, usageError } from './manual.js';

const commands = everyCommand(declared());

test('every command and option is in the manual', () => {
  const manual = pages.map(read).join('\n');
  const isShown = (flag) => flag && new RegExp(`[\` []${flag}(?![\\w-])`).test(manual);
  const missing = commands.flatMap((command) => [
    ...(new RegExp(`(proofrun |hook |\`)${command.name()}\\b`).test(manual) ? [] : [command.name()]),
    ...command.options
      .filter(({ hidden, short, long }) => !hidden && !isShown(long) && !isShown(short))
      .map(({ long }) => `${command.name()} ${long}`),
  ]);
  expect(commands.map((command) => command.name())).toContain('check');
  expect(missing, 'describe these in a page under docs/').toEqual([]);
});

test("every command's help has examples, and the CLI takes them", () => {
  const faults = commands.flatMap((command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const examples = help.split(/^Examples?:$/m)[1];
    if (!examples) return `${command.name()} has no example`;
    return callsIn(examples).flatMap((args) => {
      const error = usageError(args);
      return error ? `${args.join(' ')}: ${error.message}` : [];
    });
  });
  expect(faults, 'mend the help in src/cli/commands/').toEqual([]);
});

test('every setting is in the configuration page', () => {
  const names = ({ properties = {}, additionalProperties }) => [
    ...Object.entries(properties).flatMap(([name, schema]) => [name, ...names(schema)]),
    ...(additionalProperties ? names(additionalProperties) : []),
  ];
  const page = read('docs/configuration.md');
  const settings = names(JSON.parse(read('proofrun.schema.json')));
  expect(settings).toContain('changed_tests');
  const missing = settings.filter((name) => !new RegExp(`[\`[]${name}[\`\\].]`).test(page));
  expect(missing, 'describe these in docs/configuration.md').toEqual([]);
});

test('the README links every page', () => {
  const missing = topics.filter((page) => !read('README.md').includes(`(${page})`));
  expect(missing, "add these to the README's table").toEqual([]);
});

/** As GitHub names them. */
const anchorsOf = (path) =>
  [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.for(pages)('the links of %s lead somewhere, and the commands in its prose exist', (page) => {
  const dead = inlines(page, 'link_open', 'image')
    .map((token) => token.attrGet('href') ?? token.attrGet('src'))
    .filter((link) => {
      if (link.startsWith('https:')) return false;
      const [file, anchor] = link.split('#');
      const path = file ? join(dirname(page), file) : page;
      return !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor));
    });
  expect(dead, 'no file or heading has this name').toEqual([]);

  // Prose has placeholders and leaves arguments out, so only its names are judged.
  const unknown = inlines(page, 'code_inline')
    .flatMap(({ content }) => callsIn(content.replace(/[[\]]/g, '')))
    .filter((args) => usageError(args)?.code.startsWith('commander.unknown'));
  expect(unknown, 'the CLI has no such command or option').toEqual([]);
});
