import { Refusal } from '../text/refusal.ts';

export type SettingPath = (string | number)[];

/** A fault known by its setting's path. `parseConfig` turns the path into a place in the file. */
export class BadSetting extends Refusal {
  readonly path: SettingPath;

  constructor(path: SettingPath, message: string, hint?: string) {
    super(message, { hint });
    this.path = path;
  }
}
