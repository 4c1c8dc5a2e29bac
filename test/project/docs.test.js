import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/parse.ts';
import { project } from '../support/project.js';
import { hasSandbox } from '../support/requires.js';

const ROOT = join(import.meta.dirname, '../..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const pages = readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));
const everyPage = ['README.md', 'CONTRIBUTING.md', ...pages];
const manual = everyPage.map(read).join('\n');

function fences(page, language) {
  return [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\`$`, 'gm'))].map(([, text]) => text);
}

/** Each command's help, by name. */
async function helps() {
  const repo = project();
  const names = [...(await repo.run(['--help'])).stdout.matchAll(/^ {2}([a-z][a-z-]+) /gm)].map(([, name]) => name);
  const texts = new Map();
  for (const name of new Set(names)) {
    if (name !== 'help' && name !== 'proofrun') texts.set(name, (await repo.run([name, '--help'])).stdout);
  }
  texts.set('hook', texts.get('hook') + (await repo.run(['hook', 'install', '--help'])).stdout);
  return texts;
}

test('every command and option is in the manual, and every one that the manual shows exists', async () => {
  const commands = await helps();
  const optionsOf = (help) => [...help.matchAll(/^ {2}(?:-\w, )?(--[a-z-]+)/gm)].map(([, option]) => option);
  const missing = [...commands].flatMap(([name, help]) => [
    ...(new RegExp(`(proofrun |\`)${name}\\b`).test(manual) ? [] : [name]),
    ...(new RegExp(`Examples?:\\n.* proofrun ${name}`).test(help) ? [] : [`an example of ${name}`]),
    ...[...help.matchAll(/^ {2}(?:(-\w), )?(--[a-z-]+)/gm)]
      .filter(
        ([, short, long]) =>
          long !== '--help' && !manual.includes(long) && !new RegExp(`[\` []${short}\\b`).test(manual),
      )
      .map(([, , long]) => long),
  ]);
  expect([...new Set(missing)]).toEqual([]);

  const shown = everyPage
    .flatMap((page) => fences(page, 'sh'))
    .flatMap((text) => text.match(/^proofrun [^#|\n]*/gm) ?? []);
  const unknown = shown.filter((line) => {
    const [, name, ...words] = line.replace(/(["']).*?\1/g, '').split(/\s+/);
    return (
      !commands.has(name) ||
      words.some((word) => word.startsWith('--') && !optionsOf(commands.get(name)).includes(word))
    );
  });
  expect([shown.length > 20, unknown]).toEqual([true, []]);
});

test('every setting is in the configuration page', () => {
  const names = ({ properties = {}, additionalProperties }) => [
    ...Object.entries(properties).flatMap(([name, schema]) => [name, ...names(schema)]),
    ...(additionalProperties ? names(additionalProperties) : []),
  ];
  const page = read('docs/configuration.md');
  const settings = names(JSON.parse(read('proofrun.schema.json')));
  expect(settings).toContain('changed_tests');
  expect(settings.filter((name) => !new RegExp(`[\`[]${name}[\`\\].]`).test(page))).toEqual([]);
});

test.for(everyPage)('the configuration examples and links of %s hold', (page) => {
  for (const text of fences(page, 'toml').filter((example) => !example.includes('[[mutant]]'))) {
    expect(() => parseConfig(text, page), text).not.toThrow();
  }
  const links = [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => link);
  expect(links.filter((link) => !existsSync(join(ROOT, dirname(page), link)))).toEqual([]);
});

test('the README links every page, and its commands work on its own example plan', async () => {
  expect(pages.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
  const repo = project({
    'plan.md': fences('README.md', 'markdown')[0],
    'package.json': '{ "scripts": { "test": "true", "e2e": "true" } }',
  });
  // Stands in for claude, which the commands find on PATH.
  repo.write({
    '../bin/claude': `#!/bin/sh\nmkdir -p docs; touch docs/refunds.md "$PROOFRUN_STEP"\necho '{"type":"result","result":"Done."}'\n`,
  });
  const env = { PATH: `${repo.base}/bin:${repo.env.PATH}` };
  const lines = fences('README.md', 'sh')
    .join('')
    .match(/^proofrun [^#\n]*/gm);
  const codes = [];
  for (const line of lines.map((each) => each.trim()).filter((each) => each !== 'proofrun board')) {
    const args = line.split(' ').slice(1);
    if (args[0] === 'run' && !hasSandbox) args.push('--no-sandbox');
    codes.push(`${args[0]} ${(await repo.run(args, { env })).code}`);
  }
  expect(codes).toEqual(['init 0', 'check 0', 'plan 0', 'run 0', 'status 0', 'verify 0']);
});
