import { join } from 'node:path';
import t from 'tap';
import { loadEdits } from '../../harness/edits/load.ts';
import { folder } from '../support/cli.ts';

const at = 'turn/completed';

t.test('refuses a bad edit, and names its place', async (t) => {
  const cases = [
    [{ at }, 'edits must be a list'],
    [[null], 'edits[0] must be an object'],
    [[{ drop: true }], 'edits[0].at is missing'],
    [[{ at, drop: false }], 'edits[0] changes nothing'],
    [[{ at, nth: 0, drop: true }], 'edits[0].nth must be a whole number from 1'],
    [[{ at, merge: [] }], 'edits[0].merge must be an object'],
    [[{ at, constructor: 1 }], 'edits[0].constructor is an unknown key'],
    [[{ at, merge: {}, drop: true }], 'edits[0].drop cannot go together with merge'],
    [[{ at, error: { code: 1 } }], 'edits[0].error.message is missing'],
    [[{ at, before: { stderr: 'x' } }], 'edits[0].before must be a list'],
    [[{ at, after: [{ exit: 256 }] }], 'edits[0].after[0].exit must be a whole number from 0 to 255'],
    [[{ at, after: [{ signal: 'SIGSTOP' }] }], 'edits[0].after[0].signal must be a signal that ends'],
    [[{ at, after: [{ exit: 1, stderr: 'x' }] }], 'edits[0].after[0] must have one key only'],
    [[{ at, after: [{ params: {} }] }], 'edits[0].after[0] is not a frame'],
    [[{ at, merge: { n: 1n } }], 'the edits cannot be written as JSON'],
  ];
  for (const [edits, message] of cases) t.throws(() => loadEdits(edits), { code: 'bad-input', message });
});

t.test('takes anything as a frame from an edit that says it is invalid', async (t) => {
  const edits = [{ at, after: [{ params: {} }], invalid: true }];
  t.strictSame(loadEdits(edits), edits);
});

t.test('reads a file as people save it, and gives the line of a mistake', async (t) => {
  const root = folder(t, {
    'good.json': `\uFEFF[\r\n\r\n{"at": "${at}", "drop": true}\r\n]\r\n`,
    'bad.json': `[\n{"at": "${at}", "drop": true},\n{"at": "${at}",\n"mrege": {}}]`,
  });
  t.strictSame(loadEdits(join(root, 'good.json')), [{ at, drop: true }]);
  t.throws(() => loadEdits(join(root, 'bad.json')), {
    message: /bad\.json:4: edits\[1\]\.mrege is an unknown key/,
    hint: /^Did you mean merge\?/,
  });
});
