import { homedir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { redactOutcome } from '../../harness/cli/privacy.ts';
import { folder, jsonl, tape } from '../support/cli.ts';
import { finding, outcome } from '../support/reports.ts';

const KEY = `sk-proj-${'a1B2'.repeat(10)}`;

t.test('a report hides secrets wherever they stand, and keeps its file names', async (t) => {
  const recording = 'fixtures/acme/turn.jsonl';
  const leaky = finding({
    recording,
    message: `sent correct-horse-battery from ${join(homedir(), 'project')}`,
    changes: [{ path: 'params.apiKey', before: 'redacted-secret-1', after: 'correct-horse-battery' }],
    frames: { after: { params: { text: `acme uses ${KEY}` } } },
    detail: KEY,
    hint: `codex-tape run ${recording} --record all`,
  });
  const unchecked = [{ reason: `refused ${KEY}`, substantial: false }];
  const hidden = await redactOutcome(outcome({ findings: [leaky], unchecked }), [{ value: 'acme' }]);
  const [found] = hidden.findings;
  t.notMatch(JSON.stringify(hidden).replaceAll(recording, ''), /sk-proj|horse|acme/);
  t.has(found, { recording, hint: leaky.hint });
  t.match(found.message, / from ~[\\/]project$/);
  t.equal(found.changes[0].before, 'redacted-secret-1');
  t.not(found.changes[0].after, 'redacted-secret-1', 'the two sides still differ');
});

t.test('an error hides secrets, and names the file as it was typed', async (t) => {
  const home = folder(t, { 'codex-tape.toml': `"${KEY}" = 1\n` });
  const file = join(home, 'missing.jsonl');
  const [missing, broken] = await Promise.all([
    tape(['redact', '--check', file], { cwd: folder(t), env: { HOME: home } }),
    tape(['redact', '--check', file], { cwd: home }),
  ]);
  t.match(missing, { exitCode: 2, stderr: `${file}: ` });
  t.match(broken, { exitCode: 2, stderr: /codex-tape\.toml:1.*redacted-secret/ });
});

t.test('a diff of raw recordings hides values that are private by their place', async (t) => {
  const raw = (n) => {
    const server = { env: { REGION: `hush${n}x` }, args: ['--api-key', `hush-flag-${n}`] };
    return jsonl([
      { _sent: { id: 1, method: 'thread/start', params: { config: { mcp_servers: { x: server } } } } },
      { _sent: { id: 2, method: 'config/value/write', params: { keyPath: 'a.token', value: `hush-${n}` } } },
      { method: KEY + n },
    ]);
  };
  const cwd = folder(t, { 'a.jsonl': raw(1), 'b.jsonl': raw(2) });
  const { exitCode, stdout } = await tape(['diff', 'a.jsonl', 'b.jsonl', '--format', 'json'], { cwd });
  t.equal(exitCode, 1);
  t.match(stdout, 'env.REGION');
  t.notMatch(stdout, /hush|sk-proj/);
});
