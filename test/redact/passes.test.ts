import fc from 'fast-check';
import t from 'tap';
import { Detector } from '../../harness/redact/detector.ts';
import { Passes } from '../../harness/redact/passes.ts';
import { completed, delta, HOST_LINES, PLACES, PLANTED } from './planted.ts';

function redact(contents, rules = []) {
  const lines = contents.map((content) => ({ content }));
  const passes = new Passes(new Detector(rules));
  return Array.from(passes.hide(lines, passes.survey(lines)), ({ content }) => content);
}

/** The lines that give the host away come last, so that what they teach has to work backwards. */
const onHost = (lines) => redact([...lines, ...HOST_LINES]).slice(0, lines.length);
const hide = (text) => onHost([completed(text)])[0].params.item.text;
const joined = (lines, itemId = 'm1') =>
  lines.flatMap(({ params }) => (params?.itemId === itemId ? [params.delta] : [])).join('');
const isStable = (lines) => JSON.stringify(redact(lines)) === JSON.stringify(lines);

t.test('each kind of secret is hidden in each place, once and for all', async (t) => {
  for (const [kind, [text, secret]] of Object.entries(PLANTED)) {
    const failures = Object.keys(PLACES).filter((place) => {
      const result = redact([...PLACES[place](text), ...HOST_LINES]);
      return JSON.stringify(result).includes(secret) || !isStable(result);
    });
    t.ok(text.includes(secret));
    t.same(failures, [], kind);
  }
});

t.test('a secret is found wherever deltas cut it, and they still join up', async (t) => {
  for (const [kind, [text]] of Object.entries(PLANTED)) {
    const cuts = Array.from(text, (_, at) => [text.slice(0, at), text.slice(at)]);
    const streams = [...cuts, text.split('')].map((parts, index) =>
      parts.map((part) => delta(part, `m${index}`)),
    );
    // No item completes, so the deltas are all there is to go by.
    const result = onHost(streams.flat());
    t.same(new Set(streams.map((_, index) => joined(result, `m${index}`))), new Set([hide(text)]), kind);
  }
});

t.test('any mix of secrets and prose streams to its completed item', async (t) => {
  const planted = fc.constantFrom(...Object.values(PLANTED));
  const prose = fc.constantFrom(' ', '\n', ' and then ', ' é ', ` ${'lorem ipsum '.repeat(2500)}`);
  const sizes = fc.array(fc.integer({ min: 1, max: 400 }), { minLength: 1 });
  const property = fc.property(
    fc.array(fc.tuple(planted, prose), { maxLength: 25, size: 'max' }),
    sizes,
    (parts, steps) => {
      const text = parts.map(([[plant], filler]) => plant + filler).join('');
      const lines = [];
      for (let at = 0, step = 0; at < text.length; at += steps[step++ % steps.length]) {
        lines.push(delta(text.slice(at, at + steps[step % steps.length])), delta('other', 'm2'));
      }
      const result = onHost([...lines, completed(text)]);
      const whole = result.at(-1).params.item.text;
      return (
        joined(result) === whole && parts.every(([[, secret]]) => !whole.includes(secret)) && isStable(result)
      );
    },
  );
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 20 }));
});

t.test('redacting twice changes nothing more, whatever is glued together', async (t) => {
  const glue = fc.constantFrom(
    '',
    ' ',
    '/',
    '@',
    '=',
    ':',
    '"',
    '-',
    '.',
    '\\',
    '\n',
    'token=',
    'Bearer ',
    'marisol',
    '1',
  );
  const piece = fc.oneof(glue, fc.constantFrom(...Object.values(PLANTED).map(([text]) => text)));
  const property = fc.property(fc.array(piece, { maxLength: 5 }), (pieces) =>
    isStable(onHost([completed(pieces.join(''))])),
  );
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 400 }));
});

t.test('ordinary text and code come through unchanged', async (t) => {
  const texts = [
    '/bin/bash -lc "npm i pkg@1.2.3 @scope/pkg@2.0.0-beta.rc node@20" > /tmp/out.log',
    'uses: actions/checkout@v4; git clone git@github.com:openai/codex.git; logo@2x.png',
    'ssh://git@github.com/a/b and postgres://${USER}:${PASSWORD}@db/app',
    'const token = await getToken(); password: string; secret = base64Value; key: Uint8Array',
    'api_key = os.environ["OPENAI_API_KEY"]; API_KEY=$OPENAI_API_KEY; TOKEN=process.env.TOKEN',
    'if (token === "identifier") return { token: "keyword", password: "Password" };',
    'MAX_TOKENS=4096 TOKEN_FILE=/run/token PWD=/workspace --max-tokens 100000',
    'A bearer token, the Bearer authentication scheme, Basic usage. Authorization: Bearer <token>',
    'https://example.com/home/about?state=open&code=404&key=name src/home/page.tsx ./home/x /home/index.html',
    'task-management-dashboard-2024 sk-loading-spinner-small y = x@self.weight',
    'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) strip("-----END PRIVATE KEY-----")',
    'commit ee13ba1ab7d2aa255a7f55887989ea951ba42409 in thread 01a006c7-47f3-7ad3-8d77-65d5caba8441',
    'marisols and quokka-books are other words; tape@example.test is nobody',
  ];
  for (const text of texts) t.equal(hide(text), text);
  const frames = [
    {
      method: 'thread/tokenUsage/updated',
      params: { tokenUsage: { totalTokens: 5 }, requestId: 'a1b2c3d4' },
    },
    {
      _sent: {
        id: 1,
        params: { refreshToken: true, cancellationToken: 'a1b2c3d4', env: { LEVEL: 'debug' } },
      },
    },
    { method: 'mcpServer/elicitation/request', id: 0, params: { serverName: 'calc' } },
    {
      id: 2,
      result: {
        mcp_servers: { a: { env_http_headers: { Authorization: 'NAME' }, bearer_token_env_var: 'NAME' } },
      },
    },
    ...'streamed /workspace text'.split('').map((part) => delta(part)),
  ];
  t.strictSame(onHost(frames), frames);
});

t.test('a path keeps its spelling, and the longest known folder wins', async (t) => {
  t.equal(
    hide('/Users/marisol/probe/codex/a /Users/marisol/probe/codex2'),
    '/codex-home/a /home/user/probe/codex2',
  );
  t.equal(hide('file:///srv/quince%20projects/caf%C3%A9/a'), 'file:///workspace/a');
  t.equal(hide('?at=%2Fhome%2Fingrid%2Fa'), '?at=%2Fhome%2Fuser%2Fa');
  const windows = redact([
    { _meta: { cwd: 'D:\\code\\quince' } },
    { _note: '"D:\\\\code\\\\quince\\\\a" d:/code/quince' },
  ]);
  t.same(windows, [{ _meta: { cwd: 'D:\\workspace' } }, { _note: '"D:\\\\workspace\\\\a" d:/workspace' }]);
});

t.test('one value gets one placeholder, and never one that is in use', async (t) => {
  t.equal(
    hide(
      'a@one.org b@two.org A%40one.org redacted-email-1@example.test /home/ann /home/user /home/ben /home/ann',
    ),
    'redacted-email-2@example.test redacted-email-3@example.test redacted-email-2@example.test ' +
      'redacted-email-1@example.test /home/user-2 /home/user /home/user-3 /home/user-2',
  );
});

t.test('a field is private by its name or its place, and its value everywhere', async (t) => {
  const server = {
    args: ['--token', 'first-value', '--port', '80'],
    env: { LEVEL: 'debug', DB: 'second-value-2' },
  };
  const result = redact([
    { _note: 'first-value second-value-2 third-value debug' },
    {
      _sent: {
        params: { config: { mcp_servers: { a: server }, 'mcp_servers.b.http_headers.X-Team': 'r3dTeam' } },
      },
    },
    { _sent: { params: { keyPath: 'mcp_servers.c.env', value: { TEAM: 'r3dTeam' } } } },
    { id: 1, result: { headers: { Authorization: 'Bearer third-value' }, accountId: 'acct-of-pilar' } },
  ]);
  t.equal(result[0]._note, 'redacted-secret-1 redacted-secret-2 redacted-secret-3 debug');
  t.same(result[1]._sent.params.config, {
    mcp_servers: {
      a: {
        args: ['--token', 'redacted-secret-1', '--port', '80'],
        env: { LEVEL: 'debug', DB: 'redacted-secret-2' },
      },
    },
    'mcp_servers.b.http_headers.X-Team': 'redacted-secret-4',
  });
  t.same(result[2]._sent.params.value, { TEAM: 'redacted-secret-4' });
  t.same(result[3].result, {
    headers: { Authorization: 'Bearer redacted-secret-3' },
    accountId: 'redacted-id-1',
  });
});

t.test("an account's email is hidden even without a public domain", async (t) => {
  t.same(redact([{ id: 1, result: { email: 'pilar@corp' } }])[0].result, {
    email: 'redacted-email-1@example.test',
  });
});

t.test('a short or common name is hidden only where it surely is the name', async (t) => {
  const [, , note, frame] = redact([
    { _meta: { env_extra: { USER: 'root' }, cwd: '/home/explicit/a' } },
    { method: 'remoteControl/status/changed', params: { serverName: 'vm' } },
    { _note: 'nvm on a vm is the root cause\nvm\nroot@vm:~ USER=root Linux vm 6.1.0' },
    { method: 'explicit/x', params: { explicit: 1, type: 'explicit', text: 'explicit' } },
  ]);
  t.equal(
    note._note,
    'nvm on a vm is the root cause\nredacted-host-1\nredacted-user-1@redacted-host-1:~ USER=redacted-user-1 Linux redacted-host-1 6.1.0',
  );
  t.same(frame, { method: 'explicit/x', params: { explicit: 1, type: 'explicit', text: 'redacted-user-2' } });
});

t.test('base64 output is redacted inside, and other bytes survive', async (t) => {
  const bytes = Buffer.concat([Buffer.of(0xff), Buffer.from(' /srv/quince projects/café/é')]);
  const chunks = [...bytes].map((byte) => ({
    method: 'command/exec/outputDelta',
    params: { processId: 'p', stream: 'stdout', deltaBase64: Buffer.of(byte).toString('base64') },
  }));
  const [file, ...result] = onHost([{ id: 1, result: { dataBase64: btoa('by a@one.org') } }, ...chunks]);
  t.equal(atob(file.result.dataBase64), 'by redacted-email-1@example.test');
  t.same(
    Buffer.concat(result.map(({ params }) => Buffer.from(params.deltaBase64, 'base64'))),
    Buffer.concat([Buffer.of(0xff), Buffer.from(' /workspace/é')]),
  );
});

t.test("the user's rules hide patterns and values, also across deltas", async (t) => {
  const rules = [{ pattern: 'ACME-\\d+' }, { value: 'Project (X)' }, { pattern: '\\b\\d\\b' }];
  const result = redact(
    ['AC', 'ME-12 Proj', 'ect (X) Project%20(X) 7'].map((part) => delta(part)),
    rules,
  );
  t.equal(joined(result), 'redacted-secret-1 redacted-secret-2 redacted-secret-3 redacted-secret-4');
  t.same(redact(result, rules), result);
});

t.test('a real home or account reduces host-specific results to their shape', async (t) => {
  const config = {
    sandbox_mode: 'read-only',
    limit: 9,
    notify: ['/opt/a', '/opt/b'],
    mcp_servers: { payroll: { on: true } },
  };
  const exchange = [{ _sent: { id: 2, method: 'config/read' } }, { id: 2, result: { config } }];
  const shape = {
    sandbox_mode: 'read-only',
    limit: 0,
    notify: ['/redacted'],
    mcp_servers: { 'redacted-1': { on: true } },
  };
  for (const result of [{ codexHome: '/home/ingrid/.codex' }, { account: { email: 'a@one.org' } }]) {
    const reduced = redact([...exchange, { id: 1, result }]);
    t.same(reduced[1].result, { config: shape, _redacted: 'host-specific' });
    t.ok(isStable(reduced));
  }
  t.ok(isStable([...exchange, { id: 1, result: { account: { email: 'tape@example.test' } } }]));
});

t.test('a stream that never completes does not hold back the rest of the file', async (t) => {
  const lines = [delta('open'), ...Array.from({ length: 50 }, () => ({ method: 'x' }))].map((content) => ({
    content,
  }));
  const passes = new Passes(new Detector());
  const unread = lines.values();
  passes.hide(unread, passes.survey(lines)).next();
  t.equal([...unread].length, 50);
});
