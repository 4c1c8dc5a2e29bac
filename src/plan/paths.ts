import { isProse, type Block } from './markdown.ts';
import { codeSpans, masked, matches, type Span } from './spans.ts';

const EXTENSIONS =
  /\.([cm]?[jt]sx?|py|go|rs|rb|java|kts?|swift|cs|c|h|cc|[ch]pp|php|exs?|dart|scala|lua|sh|sql|vue|svelte|html|s?css|json|ya?ml|toml|xml|mdx?|txt|proto|prisma|tf|mod|lock|ini|cfg|csv|snap|gradle|csproj)$/;
const BARE_PATH = /(?<![^\s(["'：、，])[\p{L}\d_.@][\p{L}\d_.@/[\]-]{0,200}\.[a-z]{1,8}(?![\w/(])/gu;
const CHANGE =
  /\b(?:modif(?:y|ies|ied)|updat(?:e|es|ing)|edit|change|rewrite|extend|adjust|replace|refactor|remove|delete|rename|move|create|add|write|append|implement)\b|^\W*tests?(?: files?)?[* ]*[:：]|измени|обнови|созда|удали|修改|更新|创建|新建|删除|変更|修正|作成|수정|생성|modifi(?:car|er)|actualiz|atualiz|änder|aktualisier/gi;
/** A label with nothing after it but paths. */
const FILE_LIST = /(^|\n)\W*files?[* ]*[:：]\P{L}*$/iu;
const LIST_TITLE = /^\W{0,4}files?\b[\w /]{0,30}\**[:：]\W*$/i;
const LEFT_ALONE = /\b(read|ref(erence)?|not?|keep|stays?|still|pass(es)?|green|verify|as is)\b|\bun(chang|touch)/i;
/** From here on, the sentence names files for another purpose. */
const ELSEWHERE =
  /\b(?:so|until|without|not|never|unless|but|to (?:make|match|pass|satisfy)|like|see|per|using|from|against|run|keep|leave|make|ensure|verify|that|which|for|by|as|described|specified|defined|shown|listed|tested|covered|expected in)\b|n't|[.;!?](?:\s|$)/i;

/** The files that a step names, and those of them that it says it will change. */
export function pathsIn(blocks: Block[]): { named: string[]; modified: string[] } {
  const named: string[] = [];
  const modified: string[] = [];
  let listTitle = '';
  for (const block of blocks) {
    if (block.kind !== 'item' || block.box !== undefined)
      listTitle = LIST_TITLE.test(block.text) ? `${block.text} ` : '';
    if (!isProse(block) || !/[./]\w|file`/.test(block.text)) continue;
    const spans = codeSpans(block.text);
    const prose = masked(block.text, spans);
    const paths: Span[] = [];
    const add = (code: string, from: number, to: number): void => {
      const path = asPath(code);
      if (path) paths.push({ code: path, from, to });
    };
    for (const { code, from, to } of spans) add(code, from, to);
    const bare = /\.[a-z]/.test(prose) ? matches(prose, BARE_PATH) : [];
    for (const { 0: code, index } of bare) if (!/^[A-Z]\w+\.js$/.test(code)) add(code, index, index + code.length);
    if (paths.length === 0) continue;
    if (bare.length > 0 && paths.length > 1) paths.sort((a, b) => a.from - b.from);
    const words = bare.length > 0 ? masked(prose, paths) : prose;
    // Under a bare "Modify:", each nested bullet is a file to modify. So is a bare path below "Files to modify:".
    const label =
      block.kind === 'item' && /^.{0,20}:\W*$/.test(block.parent?.text ?? '')
        ? `${block.parent?.text} `
        : paths[0]!.from === 0
          ? listTitle
          : '';
    for (const { code: path, from, to } of paths) {
      named.push(path);
      if (isChanged(label + words.slice(Math.max(0, from - 400), from), words.slice(to, to + 30))) modified.push(path);
    }
  }
  return { named, modified };
}

/** This loosens the guard on tests, so "do not edit X" and "update Y so that X passes" must not count. */
function isChanged(before: string, after: string): boolean {
  // Within a bracket, only the bracket's own words count, unless it holds nothing but the file.
  const lead = before.includes('(') ? before.replace(/\([^()]*\)/g, '').replace(/^[^]*\((?=[^()]*\p{L})/u, '') : before;
  if (/^\W*(in )?$/i.test(lead)) return after.replace(/^[\s:,—–-]+/, '').search(CHANGE) === 0;
  if (FILE_LIST.test(lead) && !/files?[* ]*\(/i.test(before)) return !LEFT_ALONE.test(after);
  const verb = matches(lead, CHANGE).at(-1);
  if (!verb || /^\W*(\w+ )?(pass|unchanged|untouched|green|as is)/i.test(after)) return false;
  if (/(\b(not|never|no|without|avoid|nor)|n't)\b[^.;:]{0,30}$/i.test(lead.slice(0, verb.index))) return false;
  const between = lead.slice(verb.index + verb[0].length);
  // "Add tests for the parser in X" comes back to its file.
  return !ELSEWHERE.test(/\b(in|to) $/.test(between) ? between.replace(/\b(for|from|by)\b/g, '') : between);
}

export function asPath(code: string): string | undefined {
  if (!/[./]|file/.test(code)) return undefined;
  const path = code.replace(/^\.\/|(?:::.*|:~?L?\d[\d,\s–-]*|#L\d.*)$/g, '');
  if (path.length > 300 || /^[/~-]|:|[<>|"'=;`]|\(\)/.test(path) || /^[^/]* |\/bin\/.* |\.\w+ | -/.test(path))
    return undefined;
  return EXTENSIONS.test(path) ||
    /\/[^/]*\.\w{1,10}$|^[\w.-]+\/(\S+\/)?(\*+)?$|(^|\/)(Makefile|Dockerfile|\.[a-z]+(ignore|rc)|\.env\S*)$/.test(path)
    ? path
    : undefined;
}
