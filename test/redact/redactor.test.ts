import { hostname } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { entriesOf, toRecording } from '../../harness/recording/format.ts';
import { writeRecording } from '../../harness/recording/write.ts';
import { checkFile } from '../../harness/redact/file.ts';
import { Redactor } from '../../harness/redact/redactor.ts';
import { ScriptText } from '../../harness/redact/script-text.ts';
import { folder } from '../support/cli.ts';
import { PLANTED } from './planted.ts';

/** Node reads the home and the temporary folder from these variables on each call. */
function onMachine({ home, temp }) {
  const saved = { HOME: process.env.HOME, TMPDIR: process.env.TMPDIR };
  Object.assign(process.env, { HOME: home, TMPDIR: temp });
  return () => {
    for (const [name, value] of Object.entries(saved)) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  };
}

const MACHINES = [
  {
    home: '/root',
    temp: '/tmp',
    workspace: '/tmp/tape-1/workspace',
    system: 'Debian 12.0.0; x86_64) unknown',
  },
  { home: '/', temp: '/tmp', workspace: '/app', system: 'Alpine Linux 3.20; aarch64) dumb' },
  {
    home: '/home/user',
    temp: '/scratch/t',
    workspace: '/home/user/code',
    system: 'Ubuntu 24.4.0; x86_64) xterm-256color',
  },
  { home: '/home/node', temp: '/tmp', workspace: '/workspace', system: 'Debian 13.0.0; x86_64) tmux/3.4' },
  {
    home: '/Users/marisol',
    temp: '/var/folders/k3/x7q2m9wd/T',
    workspace: '/Users/marisol/a b',
    system: 'Mac OS 26.6.1; arm64) iTerm.app/3.5',
  },
];

const PROSE = 'As the root user, test node and codex in src/root with 1/2 of /etc';

function recordOn(machine) {
  const { workspace, temp, system } = machine;
  const restore = onMachine(machine);
  const redactor = new Redactor({
    paths: { [workspace]: '/workspace' },
    envs: [{ CI_TOKEN: 'swordfish' }, { CI_TOKEN: 'other', LANG: 'en_US.UTF-8' }],
  });
  restore();
  const frames = [
    { id: 1, result: { userAgent: `demo/0.177.4 (${system} (demo; 1)` } },
    { method: 'remoteControl/status/changed', params: { serverName: hostname() } },
    {
      id: 2,
      result: { files: [`${workspace}/a.txt`, `${temp}/b.png`], agentPath: '/root/worker', role: 'user' },
    },
    { id: 3, result: { text: PROSE, output: 'swordfish en_US.UTF-8' } },
  ];
  const meta = { kind: 'meta', meta: { cwd: workspace }, line: 0 };
  return redactor.recording(
    toRecording('x', [meta, ...frames.map((frame) => ({ kind: 'server', frame, line: 0 }))]),
  );
}

t.test('the same traffic redacts to the same text on any machine, and passes the check', async (t) => {
  const file = join(folder(t), 'a.jsonl');
  for (const machine of MACHINES) {
    const recording = recordOn(machine);
    t.same(
      entriesOf(recording).map((entry) => entry.meta ?? entry.frame.result ?? entry.frame.params),
      [
        { cwd: '/workspace' },
        { userAgent: 'demo/0.177.4 (OS 0.0.0; cpu) terminal (demo; 1)' },
        { serverName: 'redacted-host-1' },
        { files: ['/workspace/a.txt', '/tmp/b.png'], agentPath: '/root/worker', role: 'user' },
        { text: PROSE, output: 'redacted-secret-1 en_US.UTF-8' },
      ],
      machine.home,
    );
    await writeRecording(file, recording);
    t.same(checkFile(file, []), []);
  }
});

t.test("a message loses this machine's home, and what earlier texts gave away", async (t) => {
  const restore = onMachine({ home: '/root', temp: '/tmp' });
  const redactor = new Redactor();
  restore();
  t.equal(
    redactor.text('cannot read /root/.npmrc or /home/ingrid'),
    'cannot read /home/user/.npmrc or /home/user-2',
  );
  t.same(redactor.value({ apiKey: 'abc' }), { apiKey: 'redacted-secret-1' });
  t.equal(redactor.text('ask ingrid'), 'ask ingrid', 'a guess does not spread');
  redactor.value({ cwd: '/home/ingrid/a' });
  t.equal(redactor.text('ask ingrid'), 'ask redacted-user-1');
});

t.test("each launch's variables are hidden, also in what a re-drive needs", async (t) => {
  const step = {
    http: { status: 400, body: `swordfish, haddock9 or ${PLANTED['GitHub token'][0]} for a@one.org` },
  };
  const setup = { script: { turn: [{ step }] }, config: { notify: 'b@two.org' } };
  const { meta } = new Redactor({
    envs: [{ MY_TOKEN: 'swordfish' }, { MY_TOKEN: 'other', DATABASE_URL: 'postgres://me:haddock9@db/main' }],
    script: new ScriptText(step),
  }).recording(toRecording('x', [{ kind: 'meta', meta: { setup }, line: 0 }])).processes[0];
  t.equal(
    meta.setup.script.turn[0].step.http.body,
    'redacted-secret-1, redacted-secret-2 or use redacted-secret-3 for a@one.org',
  );
  t.same([meta.setup.config.notify, meta.verbatim], ['redacted-email-1@example.test', ['a@one.org']]);
});

t.test("a person's display name is hidden, and a model's is not", async (t) => {
  const { session, model } = new Redactor().value({
    session: { userId: null, displayName: 'Pilar Okafor', imageUrl: 'https://example.com/pilar.png' },
    model: { id: 'gpt', displayName: 'GPT' },
  });
  t.same(session, { userId: null, displayName: 'redacted-id-1', imageUrl: 'redacted-id-2' });
  t.equal(model.displayName, 'GPT');
});
