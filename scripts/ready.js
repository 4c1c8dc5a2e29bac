// Makes `npm start` and `npm test` work on a fresh clone, and on the source as it is now.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const options = { cwd: `${import.meta.dirname}/..`, stdio: 'inherit' };
if (existsSync(`${options.cwd}/node_modules/.package-lock.json`)) {
  execFileSync(process.execPath, ['scripts/build.js'], options);
} else {
  execFileSync('npm', ['ci', '--include=dev'], options);
}
