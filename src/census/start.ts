import { printable } from '../text/format.ts';
import { censusReader } from './census.ts';

const MISSING = [
  // Shells.
  /^(?:\S*\/)?(?:ba|z|da)?sh: (?:line \d+: |\d+: )?(?:.+: (?:command )?not found|.+: No such file or directory|cannot open .+)$/m,
  // Package managers, make and the like.
  /Missing script: |ERR_PNPM_NO_SCRIPT|Command "[^"]+" not found|Couldn't find a script named|Script not found "/,
  /Could not read package\.json|could not determine executable to run|npx canceled due to missing packages/,
  /Error: no test specified/,
  /No rule to make target '[^']+'\. {2}Stop|No targets specified and no makefile found|Justfile does not contain recipe/,
  /Don't know how to build task|No Rakefile found|Task '[^']+' not found in|there is no POM in this directory/,
  // An interpreter that lacks the script or module that it was asked to run, not one that the script imports.
  /^Could not find '.+'$|^ +requireStack: \[\]$/m,
  /^\S*python[\d.]*: (?:can't open file|No module named)|^ruby: No such file or directory/m,
  // Runners that were pointed at nothing.
  /No test files found|^No tests found|^ERROR: (?:file or directory )?not found: |Start directory is not importable/m,
  /Failed to import test module: (?:\w+\.)*(\w+)$[^]{0,2000}No module named '(?:\w+\.)*\1'|\._FailedTest.*\n-+\nAttributeError/m,
  /^=* ?(?:no tests ran|\d+ deselected) in |^NO TESTS RAN/m,
  /go\.mod file not found|does not contain main module|directory not found|matched no packages|no Go files in/,
  /could not find `Cargo\.toml`|no (?:test|bin|example) target named|no such command: `/,
];

/** Whether a check failed because the check itself is missing, as against having run and found fault. */
export function couldNotStart(exit: number | null, output: string): boolean {
  if (exit === 0 || exit === null) return false;
  const reader = censusReader();
  reader.feed(output);
  const census = reader.finish();
  // Tests print all sorts of things, and one that ran shows that the check exists.
  if (census && census.passed + census.failed + census.skipped > 0) return false;
  const text = printable(output);
  return MISSING.some((pattern) => pattern.test(text));
}
