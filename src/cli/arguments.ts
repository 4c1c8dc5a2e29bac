import { InvalidArgumentError } from 'commander';

export const AS_JSON = ['--json', 'print one JSON document'] as const;
export const REPORT_DIR = ['--report <dir>', 'keep report.json and report.md there'] as const;

/** For an option that may be given more than once. */
export function each(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(text);
}

export function dollars(text: string): number {
  const amount = /^\$?\d*\.?\d+$/.test(text) ? Number(text.replace('$', '')) : 0;
  if (amount === 0) throw new InvalidArgumentError('Give an amount in dollars, such as 5 or 0.50.');
  return amount;
}

export function examples(...commands: string[]): string {
  return ['\nExamples:', ...commands].join('\n  proofrun ');
}
