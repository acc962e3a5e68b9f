import { readFileSync } from 'node:fs';
import t from 'tap';
import { respellFor } from '../../harness/redact/other-system.ts';
import { tape } from '../support/cli.ts';
import { HELLO, lines, playerOf, recordingOf } from '../support/replay.ts';
import { here, project } from './support.ts';

// Each was recorded from client.js and model.json with Codex 0.147.0, the second under Wine.
for (const name of ['made-on-linux.jsonl', 'made-on-windows.jsonl']) {
  t.test(`${name} replays here, with paths below the project`, async (t) => {
    const { options, path } = project(t);
    const { exitCode, stderr } = await tape(
      ['run', here(name), '--apply-files', '--', 'node', here('client.js')],
      options,
    );
    t.equal(exitCode, 0, stderr);
    t.equal(readFileSync(path('notes', 'done', 'copy.txt'), 'utf8'), 'Ship it\n');
  });
}

const metaOn = (platform) => ({
  cmd: ['codex'],
  format: 1,
  platform,
  cwd: platform === 'win32' ? 'D:\\workspace' : '/workspace',
});

t.test('placeholder paths are respelt, and nothing else is', async (t) => {
  const respelt = (frame, from, to, meta = {}) =>
    respellFor(recordingOf([{ _meta: { ...metaOn(from), ...meta } }, frame]), to).processes[0].entries[0]
      .frame;
  const pairs = [
    [{ path: '/workspace/my notes/a.txt' }, { path: 'C:\\workspace\\my notes\\a.txt' }],
    [{ text: 'See /codex-home-2/a/b.md, and/or not' }, { text: 'See C:\\codex-home-2\\a\\b.md, and/or not' }],
    [{ url: 'at file:///home/user/a%20b' }, { url: 'at file:///C:/home/user/a%20b' }],
    [{ projects: { '/workspace': 1 } }, { projects: { 'C:\\workspace': 1 } }],
  ];
  for (const [posix, windows] of pairs) {
    t.strictSame(respelt(posix, 'linux', 'win32'), windows);
    t.strictSame(respelt(windows, 'win32', 'darwin'), posix);
  }
  t.strictSame(respelt({ text: '"C:\\\\workspace\\\\a\\n"' }, 'win32', 'linux'), {
    text: '"/workspace/a\\n"',
  });

  const others = { text: 'https://a.test/workspace/b src/workspace/c /workspaces/d /etc/e a\\nb' };
  t.strictSame(respelt(others, 'linux', 'win32'), others);
  const literal = { text: 'WORKDIR /workspace' };
  t.strictSame(respelt(literal, 'linux', 'win32', { folders: { '/workspace': '/workspace-2' } }), literal);
});

t.test('on Windows a path below the project may have either separator, and keeps its names', async (t) => {
  const folders = { project: 'C:\\my app', cwd: 'C:\\my app' };
  const echo = (recorded, live) => {
    const calls = lines.call(1, 'test/echo', { text: recorded }, { text: recorded });
    const { send } = playerOf(recordingOf([{ _meta: metaOn('win32') }, ...lines.handshake(), ...calls]), {
      folders,
    });
    const { frames, finding } = send(HELLO, { id: 1, method: 'test/echo', params: { text: live } });
    return finding?.rule ?? frames.at(-1).result.text;
  };
  t.equal(echo('Read D:\\workspace\\a\\b.', 'Read C:\\my app\\a\\b.'), 'Read C:\\my app\\a\\b.');
  t.equal(echo('Read D:/workspace/a/b.', 'Read C:/my app/a/b.'), 'Read C:/my app/a/b.');
  t.equal(echo('Read D:\\workspace\\a\\b.', 'Read C:\\my app/a/b.'), 'Read C:\\my app\\a\\b.');
  t.equal(echo('At file:///D:/workspace/a', 'At file:///C:/my%20app/a'), 'At file:///C:/my%20app/a');
  t.equal(echo('Read D:\\workspace\\a\\b.', 'Read C:\\my app\\a\\c.'), 'differs');
  t.equal(echo('At file:///D:/workspace/a', 'At file:///C:/other/a'), 'differs');
});

t.test(
  'a relative path may have the other separator only in a recording from the other system',
  async (t) => {
    const ruleOn = (platform, text) => {
      const calls = lines.call(1, 'test/echo', { text: 'See src/a.ts' });
      const { send } = playerOf(recordingOf([{ _meta: metaOn(platform) }, ...lines.handshake(), ...calls]));
      return send(HELLO, { id: 1, method: 'test/echo', params: { text } }).finding?.rule;
    };
    const other = process.platform === 'win32' ? 'linux' : 'win32';
    t.equal(ruleOn(other, 'See src\\a.ts'), undefined);
    t.equal(ruleOn(other, 'See src\\b.ts'), 'differs');
    t.equal(ruleOn(process.platform, 'See src\\a.ts'), 'differs');
  },
);
