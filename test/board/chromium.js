import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export const CHROMIUM = process.env.PATH.split(delimiter)
  .flatMap((dir) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(dir, name)))
  .find((path) => existsSync(path));

/** Whatever the browser writes goes under `home`. */
export function launchChromium(home, args) {
  return chromium.launch({ executablePath: CHROMIUM, args, env: { PATH: process.env.PATH, HOME: home } });
}
