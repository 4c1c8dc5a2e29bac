// How each runner's configuration becomes profiles.
import { dirname, join, relative, resolve } from 'node:path';
import { UNLIMITED } from '../reading.ts';
import { invoke, UNKNOWN_ARGUMENTS } from '../syntax/evaluate.ts';
import { merge, milliseconds } from '../syntax/library.ts';
import type { Project } from '../syntax/project.ts';
import { Closure, Fields, isOpaque, member, UNKNOWN, type Value } from '../syntax/values.ts';
import {
  allOf,
  anyOf,
  byDefault,
  configured,
  folderOf,
  globMatches,
  listOf,
  not,
  selects,
  UNRESOLVED,
  within,
  type Profile,
  type Runner,
} from './profile.ts';

type Reader = (config: Value, folder: string, project: Project) => Profile[];

export const PROFILES: Record<Runner, Reader> = { vitest, jest, mocha, playwright, 'node:test': node };

export function configAt(path: string | undefined, project: Project): Value {
  const module = path === undefined ? undefined : project.load(path);
  if (!module) return UNKNOWN;
  const config = module.exported('default');
  return config instanceof Closure ? invoke(config, UNKNOWN_ARGUMENTS) : config;
}

function vitest(config: Value, folder: string, project: Project): Profile[] {
  const options = member(config, 'test');
  const projects = Array.isArray(config) ? config : (member(options, 'projects') ?? member(options, 'workspace'));
  if (projects === undefined || (isOpaque(projects) && options instanceof Fields && !options.known.has('projects'))) {
    return [vitestProject(config, folder, project, '')];
  }
  return listOf(projects).map((entry, index): Profile => {
    if (typeof entry === 'string') {
      const file = project.locate(resolve(folder, entry), folder);
      if (file && /config/.test(file.slice(dirname(file).length)))
        return vitestProject(configAt(file, project), dirname(file), project, entry);
      // A folder with a configuration of its own is found from the test's side, which is nearer.
      const runs = (path: string) => globMatches(join(entry, '**'), relative(folder, path));
      return { ...vitestProject(undefined, folder, project, entry), runs };
    }
    const parent = member(entry, 'extends') ?? (!Array.isArray(config) && extendsByDefault(folder, project));
    const base =
      typeof parent === 'string'
        ? configAt(project.locate(resolve(folder, parent), folder), project)
        : parent === true
          ? config
          : parent || undefined;
    return vitestProject(merge(base, entry), folder, project, nameOf(member(member(entry, 'test'), 'name'), index));
  });
}

/** From vitest 5, an inline project inherits the root's options unless it says otherwise. */
function extendsByDefault(folder: string, project: Project): boolean {
  const manifest = project.load(join(folder, 'package.json'))?.exports();
  const range = member(member(manifest, 'devDependencies'), 'vitest');
  return typeof range === 'string' && Number(/\d+/.exec(range)?.[0]) >= 5;
}

function vitestProject(config: Value, folder: string, project: Project, name: string): Profile {
  const options = member(config, 'test');
  const root = folderOf(member(options, 'root') ?? member(config, 'root'), folder);
  const base = folderOf(member(options, 'dir'), root);
  const browser = member(member(options, 'browser'), 'enabled');
  const fallback = (plain: number, inBrowser: number) =>
    isOpaque(browser) ? UNRESOLVED : byDefault('vitest', browser ? inBrowser : plain);
  return {
    name,
    test: configured(options, 'testTimeout') ?? fallback(5000, 15_000),
    hook: configured(options, 'hookTimeout') ?? fallback(10_000, 30_000),
    poll: member(member(member(options, 'expect'), 'poll'), 'timeout'),
    setupFiles: setupFiles(member(options, 'setupFiles'), root ?? folder, project),
    runs(path) {
      if (base === undefined) return undefined;
      const matches = (glob: string | RegExp) =>
        ['', '/**'].some((below) =>
          globMatches(relative(base, resolve(base, String(glob))) + below, relative(base, path)),
        );
      const include = member(options, 'include');
      return allOf(
        include ? selects(include, matches) : within(path, base),
        not(anyOf(member(options, 'exclude'), matches)),
      );
    },
  };
}

/** Presets that leave the timeout alone. */
const PLAIN_PRESETS = /^(ts-jest|react-native|jest-expo|jest-preset-angular|@vue\/cli-plugin-unit-jest|@shelf\/)/;

function jest(config: Value, folder: string, project: Project): Profile[] {
  const root = jestProject(config, folder, project, '');
  const projects = member(config, 'projects');
  if (projects === undefined || isOpaque(projects)) return [root];
  return listOf(projects).map((entry, index) => {
    const own = typeof entry === 'string' ? undefined : entry;
    const profile = jestProject(own, folder, project, nameOf(member(own, 'displayName'), index));
    return profile.test.from === 'default' ? { ...profile, test: root.test, hook: root.hook } : profile;
  });
}

function jestProject(own: Value, folder: string, project: Project, name: string): Profile {
  const root = folderOf(member(own, 'rootDir'), folder);
  const rooted = (text: string | RegExp) =>
    String(text)
      .replace('<rootDir>', () => root ?? folder)
      .replace('//', '/');
  const preset = member(own, 'preset');
  const plain = preset === undefined || (typeof preset === 'string' && PLAIN_PRESETS.test(preset));
  const config = plain
    ? own
    : merge(configAt(typeof preset === 'string' ? project.locate(rooted(preset), folder) : undefined, project), own);
  const timeout = configured(config, 'testTimeout') ?? byDefault('jest', 5000);
  const files = ['setupFiles', 'setupFilesAfterEnv'].flatMap((key) => listOf(member(config, key)));
  return {
    name,
    test: timeout,
    hook: timeout,
    fakeTimers:
      member(member(config, 'fakeTimers'), 'enableGlobally') === true ||
      /^(fake|modern|legacy)$/.test(nameOf(member(config, 'timers'), 0)),
    setupFiles: setupFiles(
      files.map((file) => (typeof file === 'string' ? rooted(file) : file)),
      root ?? folder,
      project,
    ),
    runs(path) {
      const found = (pattern: string | RegExp) =>
        new RegExp(pattern instanceof RegExp ? pattern : rooted(pattern)).test(path);
      const [regex, roots] = [member(config, 'testRegex'), member(config, 'roots')];
      return allOf(
        roots ? anyOf(roots, (item) => within(path, folderOf(rooted(item), root)) !== false) : within(path, root),
        regex ? anyOf(regex, found) : selects(member(config, 'testMatch'), (glob) => globMatches(rooted(glob), path)),
        not(anyOf(member(config, 'testPathIgnorePatterns'), found)),
      );
    },
  };
}

function mocha(config: Value): Profile[] {
  const read = (value: Value) => (value === false ? 0 : milliseconds(value));
  const fallback = member(config, 'extends') ? UNRESOLVED : byDefault('mocha', 2000);
  const timeout =
    configured(config, 'timeout', read) ??
    configured(config, 'timeouts', read) ??
    configured(config, 't', read) ??
    fallback;
  return [{ name: '', test: timeout, hook: timeout, runs: () => true }];
}

function playwright(config: Value, folder: string): Profile[] {
  const projects = member(config, 'projects');
  return (projects === undefined ? [undefined] : listOf(projects)).map((entry, index) => {
    const option = (key: string) => member(entry, key) ?? member(config, key);
    const timeout = configured(entry, 'timeout') ?? configured(config, 'timeout') ?? byDefault('playwright', 30_000);
    return {
      name: entry === undefined ? '' : nameOf(member(entry, 'name'), index),
      test: timeout,
      hook: timeout,
      poll: member(option('expect'), 'timeout'),
      runs(path) {
        const matches = (pattern: string | RegExp) =>
          pattern instanceof RegExp ? path.search(pattern) >= 0 : globMatches(join('**', pattern), path);
        const match = option('testMatch');
        return allOf(
          within(path, folderOf(option('testDir'), folder)),
          match === undefined || anyOf(match, matches),
          not(anyOf(option('testIgnore'), matches)),
          // A project that picks tests by title may run only a part of the file.
          (member(entry, 'grep') ?? member(entry, 'grepInvert')) ? undefined : true,
        );
      },
    };
  });
}

function node(): Profile[] {
  const none = byDefault('node:test', UNLIMITED);
  return [{ name: '', test: none, hook: none, runs: () => true }];
}

function nameOf(name: Value, index: number): string {
  return typeof name === 'string' ? name : String(index + 1);
}

/** A package's setup file adds matchers; only the project's own would set a timeout. */
function setupFiles(files: Value, root: string, project: Project): (string | undefined)[] {
  return listOf(files).flatMap((file) => {
    if (typeof file !== 'string') return [undefined];
    const path = project.locate(resolve(root, file), root);
    return path || (/^[./]/.test(file) && !file.includes('node_modules')) ? [path] : [];
  });
}
