const WORDS =
  'task|iteration|задача|задание|завдання|任务|任務|タスク|작업|태스크|tarea|tarefa|tâche|aufgabe|compito|attività|zadanie|úkol|görev|taak|uppgift|tugas|nhiệm vụ';
/** A lone letter is an id only as a word of its own: "Tasks: Refunds" is not task s. */
const ID = String.raw`#?([A-Za-z]{0,3}-?\d+[A-Za-z]?(?:[.-]\w+)*|(?<![a-zà-ÿ])[A-Z](?:[-+]\d)?(?=\s*[:：.(–—-])|[一二三四五六七八九十]+|final(?=:))`;
const TASK = new RegExp(
  String.raw`^[^\p{L}\d]{0,12}(?:x\]\s*)?(?:(?:${WORDS})\s*|(?=T\d{3}))${ID}(?![A-Za-z\d'’])[*\s]*[:：.)、–—-]?(.*)`,
  'iu',
);
const IN_ANY_LANGUAGE = /^(?!phase|chunk|part|step|stage|wave|pr\b)\p{L}+\s*(\d+[a-z]?)\s*[:：](.*)/iu;

/** Reads "Task 3: Title" and "T003 Title". With `anyWord`, the word for "task" may be one that we do not know. */
export function taskHeading(text: string, anyWord = false): { id: string; title: string } | undefined {
  const match = (anyWord ? IN_ANY_LANGUAGE : TASK).exec(text);
  return match ? { id: match[1]!, title: match[2]!.replace(/^[*\s]+/, '') } : undefined;
}
