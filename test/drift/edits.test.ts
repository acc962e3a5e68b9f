import { readFileSync } from 'node:fs';
import t from 'tap';
import { resolveRelease } from '../../harness/codex/release.ts';
import { checkEdits } from '../../harness/drift/edits.ts';
import { packagePath } from '../../harness/files.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { folder, NEW, OLD, tape } from '../support/cli.ts';

const release = await resolveRelease(NEW);
const goldensOf = (version) =>
  ['01-handshake-and-turn', '06-probe-recipe'].map((name) =>
    readRecording(packagePath('recordings', version, `${name}.jsonl`)),
  );

async function problemsOf(edits, recordings) {
  const { findings } = await checkEdits([{ file: 'e.json', edits, recordings }], release);
  return findings.map(({ message }) => message.replace(/.*?Codex [\d.]+: /, ''));
}

const AGENT = { item: { type: 'agentMessage' } };
const retry = { error: { message: 'x' }, willRetry: true, threadId: '$threadId', turnId: '$turnId' };

const VALID = [
  { at: 'account/read', merge: { account: { planType: 'pro' } } },
  { at: 'account/read', merge: { account: null } },
  { at: 'config/read', error: { code: -32603, message: 'boom' } },
  { at: 'item/completed', where: AGENT, merge: { item: { text: 'other' } } },
  { at: 'thread/start', merge: { thread: { preview: 'p' } } },
  { at: 'turn/completed', merge: { turn: { status: 'failed', error: { message: 'x' } } }, hold: 'end' },
  { at: 'turn/completed', before: [{ method: 'warning', params: { message: 'x' } }, { stderr: 'x' }] },
  { at: 'turn/completed', before: [{ method: 'error', params: retry }] },
];

const INVALID = [
  [{ at: 'turn/completed', merge: { turn: { status: 'paused' } } }, /^params.turn.status /],
  [{ at: 'thread/start', merge: { model: 3 } }, /^result.model /],
  [{ at: 'item/completed', where: AGENT, merge: { item: { text: null } } }, /^params.item/],
  [{ at: 'thread/start', merge: { thread: { title: 'x' } } }, /^result.thread.title is not a field/],
  [{ at: 'thread/rollback', drop: true }, /has no method thread\/rollback/],
  [{ at: 'turn/completed', after: [{ method: 'warning', params: {} }] }, /^params.message is missing/],
  [{ at: 'turn/completed', after: [{ method: 'gone', params: {} }] }, /sends no notification gone/],
] as const;

for (const [name, recordings] of Object.entries({ [NEW]: goldensOf(NEW), [OLD]: goldensOf(OLD), none: [] })) {
  t.test(`over recordings of ${name}`, async (t) => {
    for (const edit of VALID) t.strictSame(await problemsOf([edit], recordings), [], JSON.stringify(edit));
    for (const [edit, problem] of INVALID) {
      t.match(await problemsOf([edit], recordings), [problem], JSON.stringify(edit));
      t.strictSame(await problemsOf([{ ...edit, invalid: true }], recordings), []);
    }
  });
}

t.test('of two edits at one frame, only the one at fault is blamed, with its value', async (t) => {
  const edits = [
    { at: 'account/read', merge: { account: { email: 'a@example.test' } } },
    { at: 'account/read', merge: { account: { planType: 'platinum' } } },
  ];
  t.strictSame(await problemsOf(edits, goldensOf(NEW)), ['result.account.planType cannot be "platinum"']);
});

t.test('two edits that are both at fault do not hide each other', async (t) => {
  const edits = [INVALID[1][0], { at: 'thread/start', merge: { cwd: 4 } }];
  t.strictSame(await problemsOf(edits, goldensOf(NEW)), [
    'result.model cannot be 3',
    'result.cwd cannot be 4',
  ]);
});

t.test('a merge that meets no recorded frame is listed as checked in part', async (t) => {
  const { unchecked } = await checkEdits([{ file: 'e.json', edits: [VALID[0]!], recordings: [] }], release);
  t.match(unchecked, [{ reason: /checked by itself/, substantial: false }]);
});

t.test('`check` takes the edits beside a tape, and those of --edits for the others', async (t) => {
  const chat = readFileSync(packagePath('docs/examples/chat.jsonl'), 'utf8');
  const cwd = folder(t, {
    'tapes/a.jsonl': chat,
    'tapes/a.edits.json': JSON.stringify([INVALID[0][0]]),
    'tapes/b.jsonl': chat,
    'shared.json': JSON.stringify([INVALID[1][0]]),
  });
  const args = ['check', 'tapes', '--codex', NEW, '--edits', 'shared.json', '--format', 'json'];
  const { exitCode, stdout } = await tape(args, { cwd });
  const found = JSON.parse(stdout).findings.filter(({ rule }) => rule === 'edit-invalid');
  t.strictSame(found.map(({ recording }) => recording).sort(), ['shared.json', 'tapes/a.edits.json']);
  t.equal(exitCode, 1);
});
