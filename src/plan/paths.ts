import { isProse, type Block } from './markdown.ts';
import { codeSpans, masked } from './spans.ts';

const EXTENSIONS =
  /\.([cm]?[jt]sx?|py|go|rs|rb|java|kts?|swift|cs|c|h|cc|[ch]pp|php|exs?|dart|scala|lua|sh|sql|vue|svelte|html|s?css|json|ya?ml|toml|xml|mdx?|txt|proto|prisma|tf|mod|lock|ini|cfg|csv|snap|gradle|csproj)$/;
const BARE_PATH = /(?<![^\s(["'：、，])[\p{L}\d_.@][\p{L}\d_.@/[\]-]{0,200}\.[a-z]{1,8}(?![\w/(])/gu;
const CHANGE =
  /\b(?:modif(?:y|ies|ied)|updat(?:e|es|ing)|edit|change|rewrite|extend|adjust|replace|refactor|remove|delete|rename|move|create|add|write|append|implement)\b|^\W*tests?(?: files?)?[* ]*[:：]|измени|обнови|созда|удали|修改|更新|创建|新建|删除|変更|修正|作成|수정|생성|modifi(?:car|er)|actualiz|atualiz|änder|aktualisier/giu;
/** From here on, the sentence names files for another purpose. */
const ELSEWHERE =
  /\b(?:so|until|without|not|never|unless|but|to (?:make|match|pass|satisfy)|like|see|per|using|from|against|run|keep|leave|make|ensure|verify|that|which|for|by|as|described|specified|defined|shown|listed|tested|covered|expected in)\b|n't|[.;!?](?:\s|$)/i;

interface Named {
  path: string;
  from: number;
  to: number;
}

/** The files that a step names, and those of them that it says it will change. */
export function pathsIn(blocks: Block[]): { named: string[]; modified: string[] } {
  const named: string[] = [];
  const modified: string[] = [];
  for (const block of blocks) {
    if (!isProse(block) || !/[./]\w|file`/.test(block.text)) continue;
    const spans = codeSpans(block.text);
    const prose = masked(block.text, spans);
    const bare = Array.from(prose.matchAll(BARE_PATH), (match) => ({
      code: match[0],
      from: match.index,
      to: match.index + match[0].length,
    }));
    const paths = [...spans, ...bare.filter(({ code }) => !/^[A-Z]\w+\.js$/.test(code))]
      .flatMap(({ code, from, to }): Named[] => {
        const path = asPath(code);
        return path ? [{ path, from, to }] : [];
      })
      .sort((a, b) => a.from - b.from);
    const words = masked(
      prose,
      paths.map((each) => ({ ...each, code: '' })),
    );
    // Under a bare "Modify:", each nested bullet is a file to modify.
    const label =
      block.kind === 'item' && /^.{0,20}:\W*$/.test(block.parent?.text ?? '') ? `${block.parent?.text} ` : '';
    for (const { path, from, to } of paths) {
      named.push(path);
      if (isChanged(label + words.slice(Math.max(0, from - 400), from), words.slice(to, to + 30))) modified.push(path);
    }
  }
  return { named, modified };
}

/** This loosens the guard on tests, so "do not edit X" and "update Y so that X passes" must not count. */
function isChanged(before: string, after: string): boolean {
  // Within a bracket, only the bracket's own words count, unless it holds nothing but the file.
  const lead = before.replace(/\([^()]*\)/g, '').replace(/^[^]*\((?=[^()]*\p{L})/u, '');
  if (/^\W*(in )?$/i.test(lead)) return after.replace(/^[\s:,—–-]+/, '').search(CHANGE) === 0;
  const verb = [...lead.matchAll(CHANGE)].at(-1);
  if (!verb || /^\W*(\w+ )?(pass|unchanged|untouched|green|as is)/i.test(after)) return false;
  if (/(\b(not|never|no|without|avoid|nor)|n't)\b[^.;:]{0,30}$/i.test(lead.slice(0, verb.index))) return false;
  const between = lead.slice(verb.index + verb[0].length);
  // "Add tests for the parser in X" comes back to its file.
  return !ELSEWHERE.test(/\b(in|to) $/.test(between) ? between.replace(/\b(for|from|by)\b/g, '') : between);
}

export function asPath(code: string): string | undefined {
  const path = code.replace(/(::.*|:~?L?\d[\d,\s–-]*|#L\d.*)$/, '').replace(/^\.\//, '');
  if (path.length > 300 || /^[/~-]|:|[<>|"'=;`]|\(\)/.test(path) || /^[^/]* |\/bin\/.* |\.\w+ | -/.test(path))
    return undefined;
  return EXTENSIONS.test(path) ||
    /\/[^/]*\.\w{1,10}$|^[\w.-]+\/(\S+\/)?(\*+)?$|(^|\/)(Makefile|Dockerfile|\.[a-z]+(ignore|rc)|\.env\S*)$/.test(path)
    ? path
    : undefined;
}
