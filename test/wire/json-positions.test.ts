import fc from 'fast-check';
import t from 'tap';
import { findSyntaxProblem, jsonLineFinder } from '../../harness/wire/json-positions.ts';

t.test('finds the line of a path, or of its nearest parent', async (t) => {
  const lineOf = jsonLineFinder('[\r\n{"a": "] {"},\r\n{\r\n"b\\u002e":\r\n[1,\r\n2]}]');
  t.same([[0, 'a'], [1], [1, 'b.'], [1, 'b.', 1], [1, 'gone', 3], [7], []].map(lineOf), [
    2,
    3,
    4,
    6,
    3,
    undefined,
    undefined,
  ]);
});

t.test('every start of an object counts as cut off, and a wrong ending does not', async (t) => {
  const property = fc.property(fc.object({ maxDepth: 2, stringUnit: 'binary' }), fc.nat(), (value, at) => {
    const text = JSON.stringify(value);
    return findSyntaxProblem(text.slice(0, 1 + (at % (text.length - 1)))).isCutOff;
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 2000 }));
  for (const text of ['{"a":1,}', '{"a":1}}', '{"a":1 "b"', '{"a":1} x', '{"a":"\\d"}']) {
    t.equal(findSyntaxProblem(text).isCutOff, false, text);
  }
});
