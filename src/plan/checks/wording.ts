import { remembered } from '../remembered.ts';

/**
 * What a plan's words expect of a command. `verify` asks for a check without saying how it ends, and `nothing` expects
 * no output, which for a search means exit 1.
 */
export type Expectation = 'success' | 'failure' | 'nothing' | 'verify';

export const EXPECTED =
  /(?:expect(?:ed|s)?(?: \w+){0,2}(?: \([^)\n]{0,40}\))?|ожида[а-я]+(?: результат)?|[预預]期\p{L}{0,2}|期望\p{L}{0,2}|期待\p{L}{0,4}|예상(?: 결과)?|기대(?: 결과)?|esperado|attendu|erwartet|erwartung|atteso|oczekiwan\p{L}+)[*_ ]{0,4}[:：]/iu;
export const RUN =
  /\b(re-?)?run(ning)?\b|\bexecut|\bejecut|\brod(e|ar)\b|\blance|exécut|ausführ|запус|выполн|прогн|[运執执運]行|実行|실행/i;

const PASSES = String.raw`\bpass(?:es|ed|ing)?\b(?! (?:the|a|an|it|in|through|\x60))|\bsucce(?:ss|ed)|\bgreen\b|\bexits?(?: with)?(?: code| status)?:? (?:0|zero)\b|\breturns? 0\b|\bcompiles\b|\bbuilds\b|\bclean(?:ly)?\b(?! (?:up|the))|\bok\b|\bis valid\b|\bworks\b|\bfinishe[sd]\b|\bcompletes\b`;
const PASSES_ELSEWHERE =
  'пройд|проход|успе[шх]|зел[её]н|通过|通過|成功|全绿|パス(?:する|し)|通る|통과|성공|\\bpasan?\\b|\\bpassa[mr]?\\b|\\bpassent?\\b|éxito|sucesso|réussi|erfolgreich|besteh|bestanden|grün|\\bverde|✅|✓';
const SUCCESS = new RegExp(`${PASSES}|${PASSES_ELSEWHERE}`, 'i');
const FAULTS =
  '(?:errors?|failures?|failed|fails|failing|warnings?|regressions?|issues?|problems?|violations?|races?|diagnostics|offenses|exceptions?)';
const NO_FAULTS = new RegExp(
  String.raw`\b(?:no|zero|0|without(?: any)?) (?:[\w/-]+ ){0,3}?${FAULTS}(?:(?:,| or| and|/) ?(?:0 )?${FAULTS})*\b|\b(?:fail(?:ed|ures)?|errors?)[:=]? ?0\b|\b(?:no longer|not|n't|never) fails?\b|без ошибок|ошибок нет|[无無没沒]有?\p{L}{0,4}(?:错误|錯誤|报错|失败)|不(?:抛出?异常|报错)|エラー(?:なし|がない|0)|오류 없|에러 없|sin errores|sem erros|sans erreurs?|(?:keine|ohne) fehler`,
  'giu',
);
const REPAIRS = new RegExp(String.raw`\b(?:fix|resolve|address)(?:ing)? [^.;)]{0,60}?\b${FAULTS}`, 'gi');
const EXCEPTION =
  /\b(?:but|except|while|although|apart from|other than|still|reports?|(?:will|should|others?|new \w+) fail)\b.*|\b[1-9]\d* (?:[\w-]+ ){0,2}(?:fail|errors\b).*|[,;] (?:[\w`-]+ ){1,4}fails?\W*$|\b(?:errors?|failures?) (?:remain|are expected)/i;
/** Talk of failure that does not expect one. */
const ASIDES =
  /\b(?:if|or any) [^.;)]{0,80}|\b(?:previously|formerly|was|were) (?:fail\w+|red)|\bfail\w+ (?:\w+ ){0,4}now\b|\bfail-\w+|\b(?:error|failure)[ -](?:handling|cases?|paths?|messages?)|\bred ?(?:→|->|to) ?green/gi;
const FAILURE =
  /\bfail(?:s|ed|ing|ures?)?\b|\bred\b|\bnon-?zero\b|\bexits?(?: with)?(?: code| status)?:? [1-9]|\b[1-9]\d* (?:\w+ )?errors?\b|(?:\bnot|n't|\bcannot) (?:yet )?(?:pass|compile|build|succeed)|пада[ею]|упад|упал|провал|не прой|не проход|失[败敗]|不通过|报错|실패|\bfall(?:a|an|ar|e|en)\b|\bfalh|échou|échec|fehlschl|schl[aä]g\w+ fehl|❌/i;
/** In a line that only describes the output, these mean failure too. */
const FAULTY_OUTPUT =
  /errors?\b|exception\b|\bpanic|\bundefined\b|\bnot (?:defined|found|exist)|\bcannot\b|\bunresolved\b|\bmissing\b|\bno (?:module|such)\b|ошибк|错误|エラー|오류|\berreur|\bfehler/i;
/** A program that succeeds in this way is doing something, not checking it. */
const SIDE_EFFECT =
  /^(?!\W*pass).*\b(starts|started|listening|launches|running (?:on|at)|created|written|generated|deployed|published|installed|applied|inserted|deleted|uploaded|migrated)\b/i;
const NOTHING =
  /\bno (?:\w+ )?(?:output|match|results?|hits?|occurrences?|references?|lines?)|\b(?:nothing|empty)\b|\b(?:zero|0) (?:match|results?|hits?|lines?)|\b(?:returns?|outputs?|prints?) 0\b|[无無]输出|пуст/i;
const VERIFY =
  /(?<!-)\b(?:verif|validat|confirm|ensure|make sure)|\bcheck\b|провер|убеди|验证|确认|確認|検証|확인|검증|vérif|prüf/i;

/** `describesOutput` is for the words after a label such as "Expected:". */
export function expectationIn(words: string, describesOutput = false): Expectation | undefined {
  return words === '' ? undefined : (describesOutput ? ofOutput : ofProse)(words);
}

const ofOutput = remembered((words) => readExpectation(words, true));
const ofProse = remembered((words) => readExpectation(words, false));

function readExpectation(words: string, describesOutput: boolean): Expectation | undefined {
  const text = words.slice(0, 600).replace(/[*_\n]/g, ' ');
  const rest = text.replace(NO_FAULTS, ' ok ').replace(REPAIRS, ' ok ').replace(ASIDES, ' ');
  const opening = describesOutput ? rest.slice(0, rest.search(/[,(;:—–]|\. | - |$/)) : '';
  const success = (): Expectation => (SIDE_EFFECT.test(rest) ? 'verify' : 'success');
  if (describesOutput && SUCCESS.test(opening) && !FAILURE.test(opening) && !FAULTY_OUTPUT.test(opening)) {
    // What follows "PASS" mostly explains it, and may well speak of failures and errors.
    const exception = EXCEPTION.exec(rest)?.[0] ?? '';
    if (FAILURE.test(exception) || FAULTY_OUTPUT.test(exception) || exception.startsWith('except')) return 'failure';
    return NOTHING.test(rest) ? 'nothing' : success();
  }
  if (FAILURE.test(rest) || (describesOutput && FAULTY_OUTPUT.test(rest))) return 'failure';
  if (NOTHING.test(rest)) return 'nothing';
  if (SUCCESS.test(rest)) return success();
  return !describesOutput && VERIFY.test(rest) ? 'verify' : undefined;
}

/** The sentence forbids the command, or leaves it to circumstance. */
export function isHedged(words: string): boolean {
  return /^\W*(if|unless|when needed)\b|\b(optional(ly)?|opt-in|if (available|needed|possible|present)|(do not|don't|never) (run|use|call|execute))\b/i.test(
    words,
  );
}

/** The folder that the sentence says to run in. */
export function folderIn(sentence: string): string | undefined {
  const named =
    /(?:^\W*|` \(?|\brun )(?:from|in|inside|within) (?:the )?(?:`([\w./~-]+)`|([\w.~-]*\/[\w./-]*)|([\w-]+)(?= (?:directory|folder|dir)\b))/i.exec(
      sentence,
    );
  const folder = named
    ?.slice(1)
    .find(Boolean)
    ?.replace(/(?<=\w)\/?\.?$/, '');
  return folder && !/\.\w*$|^(root|repo|repository|project|same|current|this|that|working|worktree)$/i.test(folder)
    ? folder
    : undefined;
}
