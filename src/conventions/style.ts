import { posix } from 'node:path';
import { invocations } from './shell.ts';

const LINTER =
  /^(?:prettier|oxfmt|dprint|eslint|oxlint|biome|ruff|black|isort|flake8|pylint|gofmt|golangci-lint|rubocop|shellcheck|go vet|cargo (?:fmt|clippy))(?: |$)/;
const LINT_SCRIPT = /^(?:npm|pnpm|yarn|bun|make|just)(?: run| -\S+)* (?:check[:-])?(?:lint|format|fmt)\b/;

/** Whether a command only minds how code is written. To it a test is one more file, which may need tidying. */
export function isStyleCheck(command: string): boolean {
  const lines = invocations(command)
    .filter(({ program }) => !/^(?:cd|test|\[)$/.test(program))
    .map(({ program, args }) => [posix.basename(program), ...args].join(' '));
  return lines.length > 0 && lines.every((line) => LINTER.test(line) || LINT_SCRIPT.test(line));
}
