export { knob } from './knob.ts';
export { formatPostmortem, postmortem, type Reader, type Reading } from './postmortem.ts';
export { jsonFile, lastLines, processState } from './readers.ts';
export { waitFor, type WaitOptions } from './wait-for.ts';
