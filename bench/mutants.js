// Declared mutants side by side, against the loop that people write: edit the file, run the check, put it back.
import { repository } from './support/repository.js';
import { inTurns } from './support/timing.js';

const MUTANTS = 20;
const numbers = Array.from({ length: MUTANTS }, (_, index) => index);

/** A suite that keeps one core busy for a while, and notices each mutant. */
const suite = (rounds) => `let hash = '';
for (let round = 0; round < ${rounds}; round++) hash = require('node:crypto').createHash('sha256').update(hash).digest('hex');
process.exitCode = require('./values.js').every((value, index) => value() === index) ? 0 : 1;
`;

const declaration = (n) =>
  `[[mutant]]\nid = "m${n}"\nfile = "values.js"\nfind = "=> ${n},"\nreplace = "=> -1,"\ncheck = "node suite.js"\n`;

const BY_HAND = `node suite.js || exit 1
original=$(cat values.js)
for n in ${numbers.join(' ')}; do
  echo "\${original/=> $n,/=> -1,}" > values.js
  node suite.js && exit 1
done
echo "$original" > values.js`;

export function bench() {
  return Object.entries({ quick: 100_000, slow: 1_000_000 }).flatMap(([speed, rounds]) => {
    const extra = {
      'values.js': `module.exports = [\n${numbers.map((n) => `  () => ${n},\n`).join('')}];\n`,
      'suite.js': suite(rounds),
      'mutants.toml': numbers.map(declaration).join('\n'),
    };
    const { root: cwd, env, proofrun } = repository({ files: 1000, extra });
    const ours = (...args) => ({ argv: [proofrun, 'mutants', 'mutants.toml', ...args], cwd, env, expect: /20 passed/ });
    const [together, singly, byHand] = inTurns([ours(), ours('-j', '1'), { argv: ['bash', '-c', BY_HAND], cwd, env }], {
      rounds: speed === 'quick' ? 3 : 1,
      warmUps: speed === 'quick' ? 1 : 0,
    });
    const row = { name: `${MUTANTS} mutants, ${speed} check`, ours: together, target: 0.6 };
    return [
      { ...row, peer: singly, peerName: 'one by one (-j 1)' },
      { ...row, peer: byHand, peerName: 'a shell loop in place' },
    ];
  });
}
