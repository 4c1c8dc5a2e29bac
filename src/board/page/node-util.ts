// Stands in for node:util in the browser, so that the page can share the other views' wording.
export { default as stripVTControlCharacters } from 'strip-ansi';
