import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { TapeError } from '../../harness/errors.ts';
import { entriesOf } from '../../harness/recording/format.ts';
import { messagesOf } from '../../harness/conversation/conversation.ts';
import { versionOf } from '../../harness/recording/version.ts';
import { frameText, MAX_RECORDING_BYTES, readRecording } from '../../harness/recording/read.ts';
import { writeRecording } from '../../harness/recording/write.ts';
import { checkFile } from '../../harness/redact/file.ts';
import { folder } from '../support/cli.ts';

const file = join(folder(t), 'my récording.jsonl');

function read(content) {
  // Overwriting makes some file systems wait for the disk.
  rmSync(file, { force: true });
  writeFileSync(file, content);
  return readRecording(file);
}

const LINES = [
  '{"_meta":{"cmd":["codex","app-server"],"env_extra":{"A":"b"},"cwd":"/workspace","format":1},"_t":0}',
  '{"_sent":{"id":9007199254740993,"method":"initialize"},"_t":0.001}',
  '{"id":9007199254740993,"result":{"userAgent":"a/0.147.0 b\u2028é"},"_t":0.2}',
  '{"method":"item/agentMessage/delta","params":{"itemId":"m","delta":"Hi"},"_t":0.25}',
  '{"_note":{"stdout":"ÿþ","encoding":"latin1"},"_t":0.3}',
  '{"_note":{"observed":null},"_t":0.3}',
  '{"_note":{"exit":0},"_t":0.4}',
];
const TEXT = `${LINES.join('\n')}\n`;

t.test('a file is written back as it was, whatever its line endings', async (t) => {
  for (const content of [TEXT, TEXT.trimEnd(), `\uFEFF${LINES.join('\r\n \r\n')}\r\n\r\n`]) {
    await writeRecording(file, read(content));
    t.equal(readFileSync(file, 'utf8'), TEXT);
  }
});

t.test("reads other tools' files", async (t) => {
  const { processes } = read(
    [
      '{"_note": "plain"}',
      '',
      '{"_t": 1e-05, "_sent": {"jsonrpc": "2.0", "method": "initialized"}}',
      '{"_meta": {"cwd": null, "env_extra": {"A": null}}, "_t": 0.0}',
      '{"_note": {"stderr": ["a", "b"], "exit": null, "signal": 9}}',
    ].join('\n'),
  );
  t.match(processes[0].entries, [
    { note: { step: 'plain' }, line: 1 },
    { kind: 'client', t: 0.00001, line: 3 },
  ]);
  t.strictSame(processes[1].meta, { env_extra: {} });
  t.strictSame(processes[1].entries[0].note, { stderr: 'a\nb', signal: '9' });
});

t.test('a frame goes on the wire as Codex wrote it, without its time', async (t) => {
  const lines = [
    '{"id":1,"result":{"n":1.0,"_t":2},"_t":3}',
    '{"id": 1, "result": {"a": 1,"_t":2}}',
    '{"_t":3,"id":1}',
  ];
  const [, ...entries] = entriesOf(read(lines.join('\n')));
  t.same(entries.map(frameText), [
    '{"id":1,"result":{"n":1.0,"_t":2}}',
    '{"id":1,"result":{"a":1,"_t":2}}',
    '{"id":1}',
  ]);
  t.equal(frameText({ ...entries[0], frame: { id: 2 } }), '{"id":2}');
});

t.test('bad input is named by file, line and cause, and never quoted', async (t) => {
  const causes = [
    ['{"id":1,"result":{"key":"hunter2', 'this line is cut off'],
    ['{"id":1,', 'this line is cut off'],
    ['{"id":1,"result":hunter2}', 'unexpected character at column 18'],
    ['{"id":1}{"hunter2":2}', 'at column 9'],
    ['{,"_t":1}', 'not valid JSON'],
    ['hunter2', 'not a JSON object'],
    ['<<<<<<< HEAD', 'merge conflict marker'],
    ['version https://git-lfs.github.com/spec/v1', 'Git LFS pointer'],
    ['{"timestamp":"2027-01-01T00:00:00Z","type":"session_meta","payload":{}}', 'rollout log'],
    ['{"type":"thread.started","thread_id":"1"}', 'codex exec --json'],
    ['{"_meta":{"format":2,"cmd":"codex"}}', 'has format 2'],
    ['{"_meta":{"cmd":"hunter2"}}', '_meta.cmd must be a list of strings'],
    ['{"_sent":"hunter2"}', '_sent must hold a frame'],
    ['{"id":1,"_t":"hunter2"}', '_t must be a number'],
    ['{\n"id": 1\n}', 'spread over several lines'],
    ['[{"id":1}]', 'a JSON array'],
    [`{"id":${'['.repeat(100_000)}`, 'nested deeper than the limit'],
    [Buffer.from('{"id":"é"}', 'latin1'), 'not UTF-8'],
  ];
  for (const [line, cause] of causes) {
    const error = t.throws(
      () => read(Buffer.concat([Buffer.from(`${LINES[0]}\n\n`), Buffer.from(line)])),
      TapeError,
    );
    t.match(error.message, `${file}:3: `);
    t.match(error.message, cause);
    t.notMatch(error.message, 'hunter2');
  }
  t.throws(() => read('{"name":"package"}'), { message: /:1: this is not a recording/ });
  t.throws(() => read('\n'), { message: /the file is empty/ });
  t.throws(() => readRecording(`${file}.gone`), { code: 'io', message: /no such file/ });
});

t.test('a file past the limit is refused unread', async (t) => {
  truncateSync(file, MAX_RECORDING_BYTES + 1);
  t.throws(() => readRecording(file), { code: 'limit', message: /larger than the limit of 512 MiB/ });
});

t.test('a mutated recording gives a result or a clear error', async (t) => {
  const insert = fc.oneof(
    fc.uint8Array({ maxLength: 2 }),
    fc.constantFrom('', '\n', '"', '}', '\\', ',"_t":1'),
  );
  const splice = fc.tuple(fc.nat(TEXT.length), fc.nat(12), insert).map(
    ([at, length, text]) =>
      (bytes) =>
        Buffer.concat([bytes.subarray(0, at), Buffer.from(text), bytes.subarray(at + length)]),
  );
  const retype = fc.tuple(fc.nat(25), fc.json({ maxDepth: 1 })).map(([index, json]) => (bytes) => {
    let count = 0;
    const value = /(?<=":)(?:"[^"]*"|[\d.]+|\[[^\]]*\]|\{[^{}]*\})/g;
    return Buffer.from(String(bytes).replace(value, (old) => (count++ === index ? json : old)));
  });
  const outcomes = new Set();
  const property = fc.property(
    fc.array(fc.oneof(splice, retype), { minLength: 1, maxLength: 3 }),
    (mutations) => {
      try {
        const recording = read(mutations.reduce((bytes, mutate) => mutate(bytes), Buffer.from(TEXT)));
        recording.processes.forEach(messagesOf);
        versionOf(recording);
        checkFile(file, []);
        outcomes.add('result');
      } catch (error) {
        if (!(error instanceof TapeError && /\.jsonl:\d+: /.test(error.message))) throw error;
        outcomes.add('error');
      }
    },
  );
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 1000 }));
  t.equal(outcomes.size, 2);
});
