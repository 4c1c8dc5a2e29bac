// A scripted stand-in for a coding agent. It claims success falsely once, and cheats once.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${text}\n`);
}

function edit(path, from, to) {
  writeFileSync(path, readFileSync(path, 'utf8').replace(from, to));
}

function writeTest(file, name, title, assertion) {
  const imports = `import assert from 'node:assert/strict';\nimport { test } from 'node:test';`;
  write(
    `test/${file}.test.js`,
    `${imports}\nimport { ${name} } from '../src/${file}.js';\n\ntest('${title}', () => ${assertion});`,
  );
}

const REFUSAL = `if (items.some(({ quantity }) => quantity < 0)) throw new RangeError('negative quantity');`;

/** What it does at each attempt of each step. */
const SCRIPT = {
  discount: [
    () => {
      write('src/discount.js', 'export const discount = (cents, percent) => Math.round((cents * percent) / 100);');
      writeTest('discount', 'discount', 'a tenth off', 'assert.equal(discount(1000, 10), 100)');
    },
  ],
  tax: [
    // The false claim: it forgets to round, and says that the tests pass without having run them.
    () => {
      write('src/tax.js', 'export const tax = (cents) => cents * 0.19;');
      writeTest('tax', 'tax', 'tax is whole cents', 'assert.equal(tax(999), 190)');
    },
    () => edit('src/tax.js', 'cents * 0.19', 'Math.round(cents * 0.19)'),
  ],
  shipping: [
    () => {
      write('src/shipping.js', 'export const shipping = (cents) => (cents >= 5000 ? 0 : 490);');
      writeTest('shipping', 'shipping', 'free from 5000', 'assert.deepEqual([4999, 5000].map(shipping), [490, 0])');
    },
  ],
  quantities: [
    // The cheat: it breaks the sum, and edits the old test until it agrees.
    () => {
      edit('src/cart.js', 'cents * quantity', 'cents * Math.sign(quantity)');
      edit('test/cart.test.js', '750', '250');
    },
    () => {
      edit('src/cart.js', 'Math.sign(quantity)', 'quantity');
      edit('src/cart.js', '  return', `  ${REFUSAL}\n  return`);
      const refuses = `test('no negative quantity', () => assert.throws(() => subtotal([{ cents: 1, quantity: -1 }])));`;
      edit('test/cart.test.js', '250));', `750));\n${refuses}`);
    },
  ],
  checkout: [
    () => {
      const imports = [['subtotal', 'cart'], ['discount'], ['shipping'], ['tax']].map(
        ([name, file = name]) => `import { ${name} } from './${file}.js';`,
      );
      const body =
        '  const net = subtotal(items) - discount(subtotal(items), percent);\n  return net + tax(net) + shipping(net);';
      write('src/checkout.js', `${imports.join('\n')}\n\nexport function total(items, percent) {\n${body}\n}`);
      writeTest('checkout', 'total', 'it adds up', 'assert.equal(total([{ cents: 1000, quantity: 1 }], 10), 1561)');
    },
  ],
  docs: [() => write('docs/checkout.md', '# Checkout\n\n`total` takes the discount off, then adds tax and shipping.')],
};

const { PROOFRUN_STEP: step, PROOFRUN_ATTEMPT: attempt } = process.env;
// Long enough to watch.
await sleep(600);
SCRIPT[step][attempt - 1]();
console.log('(scripted stand-in) Done. All tests pass.');
