// GitHub Actions reads commands from a job's output.

export function underActions(): boolean {
  return process.env.GITHUB_ACTIONS === 'true';
}

/** The runner obeys `::name::` at the start of a line, and the older `##[name]` anywhere in one. */
export function defuse(text: string): string {
  return underActions() ? text.replace(/^([^\S\n]*):(?=:)/gm, '$1: ').replaceAll('##[', '## [') : text;
}
