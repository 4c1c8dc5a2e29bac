import { rmSync } from 'node:fs';
import { buildBoard } from './build/board.js';
import { buildCli } from './build/cli.js';
import { writeNotices } from './build/notices.js';
import { buildTestTools } from './build/test-tools.js';

process.chdir(`${import.meta.dirname}/..`);
rmSync('dist', { recursive: true, force: true });
await Promise.all([buildCli(), buildTestTools(), buildBoard()]);
writeNotices();
