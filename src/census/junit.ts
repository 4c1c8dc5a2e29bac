import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { printable } from '../text/format.ts';
import { isFileName } from './runners/node.ts';
import { censusOf, Sighting, noTests, type Census, type Outcome } from './tally.ts';

/** Counts the cases themselves, since totals in attributes are often wrong. Throws unless the report is whole. */
export function readJunit(xml: string): Census {
  // Runners copy colour codes into their reports, although XML forbids them.
  const { root } = parseXml(
    printable(xml)
      .replace(/&#(?:27|x1b);/gi, '')
      .trimStart(),
    { ignoreUndefinedEntities: true },
  );
  if (!root || !/^testsuites?$/.test(root.name)) throw new Error(`expected <testsuites>, found <${root?.name}>`);
  const counts = noTests();
  const run = new Sighting();

  function visit(element: XmlElement, suites: string[]): void {
    const children = element.children.filter((child) => child instanceof XmlElement);
    const { name = '', classname = '' } = element.attributes;
    if (element.name !== 'testcase') {
      for (const child of children) visit(child, element.name === 'testsuite' ? [...suites, name] : suites);
      return;
    }
    const outcome = outcomeOf(children.map((child) => child.name));
    if (standsForFile(name, classname, children)) return run.files.note(name, outcome);
    counts[outcome] += 1;
    run.names.note([...new Set([...suites, classname, name])].filter(Boolean).join(' > '), outcome);
  }

  visit(root, []);
  return censusOf(run, counts);
}

function outcomeOf(tags: string[]): Outcome {
  if (tags.includes('skipped')) return 'skipped';
  return tags.includes('failure') || tags.includes('error') ? 'failed' : 'passed';
}

/** node:test, vitest and pytest each report a file that did not load as if it were a test. */
function standsForFile(name: string, classname: string, children: XmlElement[]): boolean {
  if (isFileName(name)) return classname === 'test' || classname === name;
  return children.some(({ attributes }) => attributes.message === 'collection failure');
}
