import type { AST } from 'toml-eslint-parser';
import type { SettingPath } from './bad-setting.ts';

/** Where the longest part of `path` that the file spells out is written. */
export function locate(text: string, path: SettingPath): { line: number; column: number } {
  // Only an error needs positions, so only an error pays for this parser.
  const { parseTOML } = require('toml-eslint-parser') as typeof import('toml-eslint-parser');
  let best = { depth: 0, line: 1, column: 1 };

  function consider(at: SettingPath, { loc }: AST.TOMLNode): void {
    if (at.length > best.depth && at.every((key, index) => key === path[index])) {
      best = { depth: at.length, line: loc.start.line, column: loc.start.column + 1 };
    }
  }

  function enter(above: SettingPath, { keys }: AST.TOMLKey): SettingPath {
    const at = [...above];
    for (const key of keys) {
      at.push(key.type === 'TOMLBare' ? key.name : key.value);
      consider(at, key);
    }
    return at;
  }

  function visit(at: SettingPath, node: AST.TOMLNode): void {
    if (node.type === 'TOMLKeyValue') visit(enter(at, node.key), node.value);
    if (node.type === 'TOMLArray') {
      for (const [index, element] of node.elements.entries()) {
        consider([...at, index], element);
        visit([...at, index], element);
      }
    }
    if ('body' in node) {
      // In `[[tables]]`, the resolved key also says which of them this is.
      const inside = node.type === 'TOMLTable' ? node.resolvedKey : at;
      if (node.type === 'TOMLTable') {
        enter(at, node.key);
        consider(inside, node);
      }
      for (const child of node.body) visit(inside, child);
    }
  }

  visit([], parseTOML(text, { tomlVersion: '1.1' }));
  return { line: best.line, column: best.column };
}
