import { basename } from 'node:path';
import type { Node } from 'oxc-parser';
import { UNLIMITED, type Setting, type Timeout } from './reading.ts';
import type { Runners } from './runners/runners.ts';
import { scriptsOf } from './runners/scripts.ts';
import { PROFILES } from './runners/configs.ts';
import { evaluate } from './syntax/evaluate.ts';
import type { Module } from './syntax/module.ts';
import { eachChild, keyName, namesOf } from './syntax/tree.ts';
import { numberOf } from './syntax/values.ts';

const TIME_LIMIT = /timeout|deadline|wait|sleep|delay/i;

/** The time limits in a runner's configuration or in a helper, under names that survive an edit. */
export function settingsOf(module: Module, runners: Runners): Setting[] {
  const settings: Setting[] = [];
  const add = (name: string, { ms, at }: Timeout) => settings.push({ name, ms, line: at?.line ?? 1 });
  for (const [runner, profiles] of runners.declaredIn(module.path)) {
    for (const { name, test, hook } of profiles) {
      const project = name && ` in project "${name}"`;
      add(`${runner}'s test timeout${project}`, test);
      if (runner === 'vitest') add(`${runner}'s hook timeout${project}`, hook);
    }
  }
  if (basename(module.path) !== 'package.json') return [...settings, ...namedLimits(module)];
  for (const { name, runner, test } of scriptsOf(module.exports())) {
    add(`the timeout of the script "${name}"`, test ?? PROFILES[runner](undefined, '/', module.project)[0]!.test);
  }
  return settings;
}

/** Every number that is named as a time limit, or passed to a function that is. */
function namedLimits(module: Module): Setting[] {
  const limits: Setting[] = [];
  const visit = (node: Node, owner: string) => {
    const [name, values] = labelled(node);
    const path = name ? (owner ? `${owner}.${name}` : name) : owner;
    for (const value of name && TIME_LIMIT.test(path) ? values : []) {
      const ms = numberOf(evaluate(value, module.scope));
      if (ms !== undefined) limits.push({ name: path, ms: Math.min(ms, UNLIMITED), line: module.lineAt(node.start) });
    }
    eachChild(node, (child) => visit(child, node.type === 'CallExpression' ? owner : path));
  };
  visit(module.program, '');
  return limits;
}

function labelled(node: Node): [string | undefined, Node[]] {
  switch (node.type) {
    case 'VariableDeclarator':
      return [keyName(node.id), node.init ? [node.init] : []];
    case 'AssignmentPattern':
      return [keyName(node.left), [node.right]];
    case 'Property':
      return node.shorthand ? [undefined, []] : [keyName(node.key), [node.value]];
    case 'FunctionDeclaration':
      return [node.id?.name, []];
    case 'CallExpression': {
      const name = namesOf(node.callee).join('.');
      return TIME_LIMIT.test(name) ? [`${name}()`, node.arguments] : [undefined, []];
    }
    default:
      return [undefined, []];
  }
}
