// Every value here is made up. Tokens are joined from parts so that secret scanners leave this file alone.
const BODY = 'Zq7Lm2Xw9Rt4Vb6Nk1Hs8Jd3Fg5Pc0YaUeQi';
const base64url = (text) => Buffer.from(text).toString('base64url');
const KEY_LINE = Buffer.from(BODY.repeat(2)).toString('base64').slice(0, 64);

/** A machine other than the one that runs the tests, as a recording shows it. */
export const HOST_LINES = [
  {
    _meta: {
      cmd: ['codex', 'app-server'],
      cwd: '/srv/quince projects/café',
      env_extra: { CODEX_HOME: '/Users/marisol/probe/codex', DEPLOY_TOKEN: 'swordfish/and+chips' },
    },
    _t: 0,
  },
  {
    method: 'remoteControl/status/changed',
    params: { serverName: 'Quokka-Book.local', installationId: '2bc485de-8add-4b0f-97d8-45f5beb84d1e' },
    _t: 0,
  },
];

/** By name: a text, and the part of it that must not survive. */
export const PLANTED = {
  email: ['write to pilar.okafor+ci@made-up-corp.org.', 'okafor'],
  'email in a URL': ['?hint=pilar.okafor%40made-up-corp.org', 'okafor'],
  'Linux home': ['open /home/ingrid/notes.txt', 'ingrid'],
  'macOS home': ['open /Users/marisol/Library', 'marisol'],
  'Windows home': ['open C:\\Users\\Teodor Vance\\notes.txt', 'Vance'],
  'WSL home': ['open /mnt/c/Users/teodor/notes.txt', 'teodor'],
  'file URL': ['file:///C:/Users/teodor/notes.txt', 'teodor'],
  'percent-encoded home': ['?at=%2Fhome%2Fingrid%2Fnotes', 'ingrid'],
  'home in nested JSON': [
    JSON.stringify(JSON.stringify({ at: 'x\n/home/ingrid', on: 'C:\\Users\\ingrid' })),
    'ingrid',
  ],
  'coloured home': ['\u001b[32m/home/ingrid\u001b[0m', 'ingrid'],
  'macOS temporary folder': ['/private/var/folders/k3/x7q2m9wd5rv0000gn/T/a.png', 'x7q2m9'],
  workspace: ['in /srv/quince projects/café/a.txt', 'quince'],
  'workspace as a URL': ['file:///srv/quince%20projects/caf%C3%A9/a.txt', 'quince'],
  'workspace as Python writes it': ['{"at": "/srv/quince projects/caf\\u00e9"}', 'quince'],
  'user name': ['-rw-r--r-- 1 marisol staff', 'marisol'],
  'host name': ['Darwin quokka-book 25.0', 'quokka'],
  'install id': ['install 2bc485de-8add-4b0f-97d8-45f5beb84d1e', '45f5beb84d1e'],
  'account id': [`ChatGPT-Account-Id: ${BODY}`, BODY],
  'Cloudflare ray': ['status 401, cf-ray: 8f3a2b1c9d4e5f60-SJC, retrying', '8f3a2b1c'],
  'request id': ['(request id: 7c1e40aa-93b2-4f6d-8a55-0d2e9b7c6f13)', '0d2e9b7c6f13'],
  'user agent': ['probe/0.147.0 (Mac OS 26.6.1; arm64) iTerm.app/3.5 (probe; 1)', 'iTerm'],
  'OpenAI key': [`use ${'sk'}-proj-${BODY}`, BODY],
  'ChatGPT refresh token': [`use ${'rt'}_${BODY}.${BODY}`, BODY],
  'ChatGPT session key': [`use ${'sess'}-${BODY}a1B2`, BODY],
  'Azure account key': [`AccountName=a;AccountKey=${BODY};`, BODY],
  'Discord webhook': [`https://discord.com/api/${'webhooks'}/1234/${BODY}`, BODY],
  'curl login': ['curl -s -u pilar:opensesame https://example.com', 'sesame'],
  'GitHub token': [`use ${'ghp'}_${BODY}`, BODY],
  'Slack token': [`use ${'xoxb'}-12345-${BODY}`, BODY],
  'Stripe key': [`use ${'sk'}_live_${BODY}`, BODY],
  'Google key': [`use ${'AIza'}${BODY}`, BODY],
  'AWS key': [`use ${'AKIA'}ZQ7LM2XW9RT4VB6N`, 'ZQ7LM2XW'],
  JWT: [`use ${base64url('{"alg":"none"}')}.${base64url('{"sub":"someone"}')}.${BODY}`, BODY],
  'bearer token': [`-H 'Authorization: Bearer ${BODY}'`, BODY],
  'basic login': [`Basic ${Buffer.from('pilar:opensesame').toString('base64')}`, 'cGlsYXI6'],
  cookie: [`Cookie: theme=dark; sid=${BODY}`, BODY],
  'private key': [
    `-----BEGIN ${'PRIVATE'} KEY-----\n${KEY_LINE}\nQUJD\n-----END ${'PRIVATE'} KEY-----`,
    KEY_LINE,
  ],
  'private key cut short': [`-----BEGIN RSA ${'PRIVATE'} KEY-----\n${KEY_LINE}\n`, KEY_LINE],
  'URL password': ['git clone https://pilar:op3n@sesame@git.example.com/a.git', 'sesame'],
  'query secret': ['https://example.com/mcp?page=2&api_key=opensesame', 'sesame'],
  'OAuth state': [`https://example.com/authorize?state=${BODY}&scope=openid`, BODY],
  variable: ['export DB_PASSWORD=opensesame', 'sesame'],
  flag: ['serve --api-key op3nsesame --port 80', 'sesame'],
  'YAML password': ['password: op3nsesame\n', 'sesame'],
  'plain word as a password': ['password: opensesame\n', 'sesame'],
  header: ['X-Api-Key: opensesame', 'sesame'],
  'secret in nested JSON': [JSON.stringify(`{"clientSecret":"${BODY}"}`), BODY],
  'MCP variable in an override': ['mcp_servers.db.env={LEVEL="1", LOGIN="opensesame"}', 'sesame'],
  'value of a secret variable': ['it printed swordfish/and+chips', 'swordfish'],
  'encoded value of a secret variable': ['q=swordfish%2Fand%2Bchips', 'swordfish'],
};

/** By name: lines that hold a text. */
export const PLACES = {
  'client frame': (text) => [{ _sent: { id: 1, method: 'turn/start', params: { input: [{ text }] } } }],
  'server frame': (text) => [{ error: { code: -32603, message: text }, id: 1 }],
  'object key': (text) => [{ id: 1, result: { [text]: 'some-value-1' } }],
  meta: (text) => [{ _meta: { cmd: ['codex', text] } }],
  note: (text) => [{ _note: text }],
  stderr: (text) => text.split('\n').map((stderr) => ({ _note: { stderr } })),
  "another tool's key": (text) => [{ _sent: { method: 'initialized' }, _comment: text }],
};

export const delta = (text, itemId = 'm1') => ({
  method: 'item/agentMessage/delta',
  params: { threadId: 't', itemId, delta: text },
});

export const completed = (text, id = 'm1') => ({
  method: 'item/completed',
  params: { threadId: 't', item: { type: 'agentMessage', id, text } },
});
