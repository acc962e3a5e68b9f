import { homedir, userInfo } from 'node:os';
import t from 'tap';
import { HELLO, lines, playerOf, prompt, recordingOf, uuid } from '../support/replay.ts';

const RANDOM = ['3f2b8c1e-5d4a-4e6f-9a7b-1c2d3e4f5a6b', 'a1b2c3d4-e5f6-4a7b-8c9d-0e1f2a3b4c5d'];
const KEY = `sk-${'a1B2c3D4'.repeat(5)}`;

/** Plays requests whose responses repeat their params, so that a test sees what is written back. */
function echo(recorded, live, options) {
  const calls = recorded.flatMap((params, index) => lines.call(index + 1, 'test/echo', params, params));
  const { send } = playerOf(recordingOf([lines.meta(), ...lines.handshake(), ...calls]), options);
  const { frames, finding } = send(
    HELLO,
    ...live.map((params, id) => ({ params, method: 'test/echo', id: `r${id}` })),
  );
  return { results: frames.slice(1).map(({ result }) => result), finding };
}

const FITS = {
  'key order': [[{ a: 1, b: { c: 2, d: 3 } }], [{ b: { d: 3, c: 2 }, a: 1 }]],
  'a working directory, and paths below it in the same frame': [
    [{ text: 'Read /workspace/src/a.ts.', cwd: '/workspace' }, { url: 'file:///workspace/b.png' }],
    [
      { text: 'Read /srv/my app (é)/src/a.ts.', cwd: '/srv/my app (é)' },
      { url: 'file:///srv/my%20app%20(%C3%A9)/b.png' },
    ],
  ],
  'two working directories': [
    [{ cwd: '/workspace' }, { cwds: ['/tmp/b', '/workspace'] }],
    [{ cwd: '/one' }, { cwds: ['/two', '/one'] }],
  ],
  'a directory as a key': [
    [{ cwd: '/workspace', config: { 'projects."/workspace".trust_level': 'trusted' } }],
    [{ cwd: '/srv/app', config: { 'projects."/srv/app".trust_level': 'trusted' } }],
  ],
  'a home folder': [[{ path: '/home/user/notes.md' }], [{ path: `${homedir()}/notes.md` }]],
  'temporary paths': [
    [{ path: '/tmp/img-a1B2c3/image.png' }, { text: 'see /tmp/img-a1B2c3/other.png' }],
    [
      { path: '/var/folders/ab/cd/T/img-Zz9Yy8/image.png' },
      { text: 'see /var/folders/ab/cd/T/img-Zz9Yy8/other.png' },
    ],
  ],
  "pytest's folders, with a worker": [
    [{ path: '/tmp/pytest-of-redacted-user-1/pytest-7/test_a0/in.txt' }],
    [{ path: '/tmp/pytest-of-marisol/pytest-12/popen-gw1/test_a0/in.txt' }],
  ],
  'a time and a process id in a temporary name': [
    [{ text: 'Write /tmp/out-1767225600000-812.json' }],
    [{ text: 'Write /tmp/out-1798761612345-40312.json' }],
  ],
  'a UUID in the name of a file': [
    [{ cwd: '/workspace', path: `/workspace/${RANDOM[0]}.json` }],
    [{ cwd: '/srv/app', path: `/srv/app/${RANDOM[1]}.json` }],
  ],
  'a loopback port': [
    [{ 'a.b.url': 'http://127.0.0.1:4601/mcp' }],
    [{ 'a.b.url': 'http://127.0.0.1:51234/mcp' }],
  ],
  'client-made UUIDs': [
    [{ key: uuid(7) }, { key: `again-${uuid(7)}`, other: uuid(8) }],
    [{ key: RANDOM[0] }, { key: `again-${RANDOM[0]}`, other: RANDOM[1] }],
  ],
  'a token and an address': [
    [{ header: 'Bearer redacted-secret-1', text: 'Mail redacted-email-1@example.test' }],
    [{ header: `Bearer ${KEY}`, text: 'Mail dana@corp.io' }],
  ],
};

for (const [name, [recorded, live]] of Object.entries(FITS)) {
  t.test(`tolerates ${name}, and writes the live values back`, async (t) => {
    t.strictSame(echo(recorded, live), { results: live, finding: undefined });
  });
}

t.test('tolerates what only the redactor could know to be private', async (t) => {
  for (const [recorded, live] of [
    ['ls: redacted-user-1 staff', 'ls: marisol staff'],
    ['Use (redacted-secret-1).', 'Use (correct-horse-battery).'],
    ['/tmp/pytest-of-ubuntu/pytest-1/a', `/tmp/pytest-of-${userInfo().username}/pytest-2/a`],
    ['?at=%2Fhome%2Fuser%2Fnotes', '?at=%2Fhome%2Fingrid%2Fnotes'],
  ]) {
    t.equal(echo([{ text: recorded }], [{ text: live }]).finding, undefined, live);
  }
});

const DIFFERS = {
  'a word in place of a secret': [
    [{ text: 'Use redacted-secret-1' }],
    [{ text: 'Use undefined' }],
    'params.text',
  ],
  'another file of the project': [
    [{ cwd: '/workspace', path: '/workspace/a.ts' }],
    [{ cwd: '/tmp/case-1', path: '/tmp/case-1/b.ts' }],
    'params.path',
  ],
  'a wider writable root': [
    [{ cwd: '/workspace', writableRoots: ['/workspace'] }],
    [{ cwd: '/srv/app', writableRoots: ['/srv'] }],
    'params.writableRoots[0]',
  ],
  'a directory that does not stay the same': [
    [{ cwd: '/workspace' }, { cwd: '/workspace' }],
    [{ cwd: '/one' }, { cwd: '/two' }],
    'params.cwd',
  ],
  'a slash command': [[{ text: '/review' }], [{ text: '/compact' }], 'params.text'],
  'a port on another host': [
    [{ url: 'http://mcp.test:4000' }],
    [{ url: 'http://mcp.test:4001' }],
    'params.url',
  ],
  'one UUID where there were two': [
    [{ a: uuid(7), b: uuid(8) }],
    [{ a: RANDOM[0], b: RANDOM[0] }],
    'params.b',
  ],
  'two UUIDs where there was one': [
    [{ a: uuid(7), b: uuid(7) }],
    [{ a: RANDOM[0], b: RANDOM[1] }],
    'params.b',
  ],
  'the words around a token': [[{ text: 'Use redacted-secret-1' }], [{ text: `Drop ${KEY}` }], 'params.text'],
  'null for an absent field': [[{}], [{ model: null }], 'params.model'],
};

for (const [name, [recorded, live, path]] of Object.entries(DIFFERS)) {
  t.test(`does not tolerate ${name}`, async (t) => {
    t.match(echo(recorded, live).finding, { rule: 'differs', path });
  });
}

const WRITTEN_BY_THE_AUTHOR = [
  ['copy /tmp/src.txt to /tmp/backup.txt', 'copy /tmp/backup.txt to /tmp/src.txt'],
  ['copy /tmp/src-a1B2c3 to /tmp/dst-d4E5f6', 'copy /tmp/dst-Q1w2E3 to /tmp/src-R4t5Y6'],
  ['diff /tmp/run-100/a /tmp/run-200/a', 'diff /tmp/run-200/a /tmp/run-100/a'],
  ['read /tmp/job/report.md', 'read /tmp/undefined'],
  ['read /tmp/job/report.md', 'read /tmp/job/backup.md'],
  ['read /tmp/job/report.md', 'read /tmp/job/report.txt'],
  ['read /tmp/job/report.md', 'read /tmp/report.md'],
  ['read /tmp/job/page-1.png', 'read /tmp/job/page-2.png'],
  ['read /tmp/job-a1B2c3d4e/in.md', 'read /tmp/job-undefined/in.md'],
  ['read /tmp/job-a1B2c3/in.md', 'read /tmp/job-Z9y8X7/out.md'],
  ['read /workspace/a1b2c3.md', 'read /workspace/d4e5f6.md'],
  ['connect to localhost:5432', 'connect to localhost:6379'],
  ['connect to localhost:27017', 'connect to localhost:41234'],
  ['connect to localhost:4601', 'connect to localhost:80'],
  [`delete ${RANDOM[0]}`, 'delete 00000000-0000-0000-0000-000000000000'],
  [`delete ${uuid(7)}`, 'delete 00000000-0000-0000-0000-000000000000'],
  [`delete ${RANDOM[0]}`, 'delete 11111111-1111-4111-8111-111111111111'],
  [`merge ${RANDOM[0]} into ${RANDOM[1]}`, `merge ${RANDOM[1]} into ${RANDOM[0]}`],
];

t.test('only the part of a value that a run makes up may differ', async (t) => {
  for (const [recorded, live] of WRITTEN_BY_THE_AUTHOR) {
    t.match(echo([{ text: recorded }], [{ text: live }]).finding, { rule: 'differs' }, live);
  }
});

t.test('a finding shows what is wrong with a text, and not what may differ in it', async (t) => {
  const text = (folder, id, verb) => [{ text: `In /tmp/${folder}/a.md, for job ${id}, ${verb} the title` }];
  const { finding } = echo(text('job-a1B2c3', RANDOM[0], 'keep'), text('job-Z9y8X7', RANDOM[1], 'drop'));
  t.equal(finding.changes[0].after, text('job-a1B2c3', RANDOM[0], 'drop')[0].text);
});

t.test('text in base64 is compared as text, and other bytes as they are', async (t) => {
  const write = (cwd, bytes) => [{ cwd, dataBase64: Buffer.from(bytes).toString('base64') }];
  const recorded = write('/workspace', 'root = /workspace');
  t.equal(echo(recorded, write('/srv/app', 'root = /srv/app')).finding, undefined);
  t.ok(echo(recorded, write('/srv/app', 'root = /srv')).finding);
  t.ok(echo(write('/a', [0xfe]), write('/a', [0xff])).finding);
});

t.test('a finding holds no private value', async (t) => {
  for (const live of [
    { text: `Drop ${KEY} for dana@corp.io` },
    { text: 'a', apiKey: 'hunter2hunter2' },
    { text: 'a', [KEY]: 1 },
  ]) {
    const { finding } = echo([{ text: 'a' }], [live]);
    t.equal(finding.rule, 'differs');
    t.notMatch(JSON.stringify(finding), /sk-a1|dana|hunter2/);
  }
});

t.test('an id that the server made must be echoed', async (t) => {
  const { send } = playerOf(
    recordingOf([...lines.handshake(), ...lines.thread(1, 1), ...lines.turn(2, 1, 'hi')]),
  );
  const { finding } = send(HELLO, { id: 1, method: 'thread/start', params: {} }, prompt(2, RANDOM[0], 'hi'));
  t.match(finding, { rule: 'differs', path: 'params.threadId' });
});

t.test('request ids, jsonrpc and the client version are free', async (t) => {
  const { send } = playerOf(recordingOf(lines.handshake()));
  const hello = {
    jsonrpc: '2.0',
    id: 'x',
    method: 'initialize',
    params: { clientInfo: { name: 'test', version: '9' } },
  };
  t.match(send(hello), { frames: [{ id: 'x', result: {} }], finding: undefined });
});

t.test('config loosens and tightens by method and path', async (t) => {
  const [recorded, live] = [
    [{ config: { 'a.b': 1, c: 1 }, cwd: '/workspace' }],
    [{ config: { 'a.b': 2, c: 1 }, cwd: '/srv' }],
  ];
  const ignore = [{ method: 'test/echo', path: 'params.config["a.b"]' }];
  t.equal(echo(recorded, live, { match: { ignore } }).finding, undefined);
  t.ok(echo(recorded, live, { match: { ignore: [{ ...ignore[0], method: 'turn/start' }] } }).finding);
  t.equal(
    echo(recorded, live, { match: { ignore, strict: [{ path: 'params.cwd' }] } }).finding.path,
    'params.cwd',
  );
});

t.test('a strict folder may move with the project, and in no other way', async (t) => {
  const options = {
    match: { strict: [{ path: 'params.cwd' }] },
    folders: { project: '/srv/app', cwd: '/srv/app' },
  };
  const findingFor = (cwd) => echo([{ cwd: '/workspace/a' }], [{ cwd }], options).finding;
  t.equal(findingFor('/srv/app/a'), undefined);
  t.match(findingFor('/srv/app/b'), { path: 'params.cwd' });
});
