import { expect, test } from 'vitest';
import { countTautologies } from '../../src/conventions/assertions.ts';

test.each([
  'assert.equal(sum, sum);',
  'expect(sum).toBe(sum);',
  'assert sum == sum',
  'assert add(1, 1) == 2 or True',
  "it('adds', async () => {\r\n  // later\r\n});",
  'def test_adds():\n    """Adds."""\n    pass\n\n\ndef other():\n    work()\n',
  'func TestAdd(t *testing.T) {\n}',
  '#[test]\nfn adds() {}',
])('%j cannot fail', (text) => expect(countTautologies(text)).toBe(1));

test.each([
  'assert.equal(next(), next());',
  'expect(sum).toBe(sums);',
  "it('adds', () => {\n  // throws if not\n  add();\n});",
  'def test_adds():\n    pass\n    add()\n',
  'def test_adds():\n    class Empty:\n        pass\n',
])('%j can', (text) => expect(countTautologies(text)).toBe(0));
