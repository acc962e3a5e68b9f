import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { packagePath } from '../../harness/files.ts';
import { folder, jsonl, NEW, tape } from '../support/cli.ts';
import { processesWith, until } from '../support/codex.ts';
import { chat, clientOn, HELLO } from '../support/replay.ts';
import { talk } from '../support/tapes.ts';

function control(t, env) {
  const cwd = folder(t, { 'a.jsonl': jsonl(chat(1, 'hi')) });
  const process = tape(['control'], { cwd, env });
  const client = clientOn(process);
  let id = 0;
  t.teardown(() => process.stdin.end());
  return { cwd, process, client, call: (method, params) => client.call({ id: ++id, method, params }) };
}

t.test('calls overlap, and verify gives the findings', async (t) => {
  const { cwd, call } = control(t);
  const { result: opened } = await call('open', { file: 'a.jsonl', model: null });
  const { tape, path } = opened;
  t.strictSame(Object.keys(opened), ['tape', 'path', 'env', 'mode']);
  const waiting = call('waitFor', { tape, method: 'turn/start' });
  t.strictSame((await call('launches', { tape })).result, { launches: [] });

  const inVain = () => call('waitFor', { tape, method: 'turn/interrupt', timeoutMs: 600_000 });
  const early = inVain();
  await talk(spawn(path, ['app-server'], { cwd }), 'ho');
  for (const { error } of [await early, await inVain()])
    t.match(error, { message: /turn\/interrupt:\n.*turn\/start differs/, data: { code: 'mismatch' } });
  t.match((await waiting).result, { frame: { params: { input: [{ text: 'ho' }] } } });
  t.match((await call('verify', { tape })).result.findings, [{ rule: 'differs', text: /\+ "ho" +sent/ }]);
  t.strictSame((await call('close', { tape })).result, {});

  writeFileSync(join(cwd, 'a.jsonl'), jsonl(chat(1, 'ho')));
  const { result: again } = await call('open', { file: 'a.jsonl' });
  t.equal(
    await talk(spawn(again.path, ['app-server'], { cwd }), 'ho'),
    're: ho',
    'a changed file is read again',
  );
  t.strictSame((await call('verify', { tape: again.tape })).result, { findings: [] });
});

t.test('a bad call gets an error that says what to do, and the next one works', async (t) => {
  const { process, client, call } = control(t);
  process.stdin.write('\ufeff\r\nnot json\n');
  t.match(await client.until(([first]) => first), { id: null, error: { code: -32700 } });
  const errorOf = async (...args) => (await call(...args)).error;
  t.match(await errorOf('opne', {}), { code: -32601, data: { hint: 'open, sent' } });
  t.match(await errorOf('open', {}), { code: -32602, message: 'file is missing' });
  t.match(await errorOf('open', { file: 'a.jsonl', edits: [{ at: 'a/b' }] }), {
    message: 'edits[0] changes nothing',
  });
  t.match(await errorOf('sent', { tape: 7 }), { message: 'no open tape 7' });

  const { tape } = (await call('open', { file: 'a.jsonl', fault: 'crash' })).result;
  t.match(await errorOf('waitFor', { tape }), { message: 'either' });
  t.match(await errorOf('waitFor', { tape, method: 'a', timeout: 1 }), { data: { hint: 'timeoutMs' } });
  t.match(await errorOf('waitFor', { tape, method: 'a/b', timeoutMs: 1 }), {
    message: /a\/b; the client has not started/,
  });
  t.match(await errorOf('release', { tape, hold: 'end' }), { message: 'end' });
  const waiting = errorOf('waitFor', { tape, method: 'a/b' });
  await call('close', { tape });
  t.match(await waiting, { message: 'closed' });
});

t.test('it answers what it was asked, cleans up and ends when its input closes', async (t) => {
  const TMPDIR = folder(t);
  const { process, call } = control(t, { TMPDIR });
  const { tape, path } = (await call('open', { file: 'a.jsonl' })).result;
  const server = spawn(path, ['app-server']);
  const closed = once(server, 'close');
  await clientOn(server).call(HELLO);
  const [waiting, sent] = [
    call('waitFor', { tape, method: 'a/b', timeoutMs: 600_000 }),
    call('sent', { tape }),
  ];
  process.stdin.end();
  t.match(await Promise.all([waiting, sent, process]), [
    { error: {} },
    { result: { frames: [HELLO] } },
    { exitCode: 0 },
  ]);
  await closed;
  t.strictSame(readdirSync(TMPDIR), []);
});

t.test('a test process that is killed while it records leaves nothing behind', async (t) => {
  const [cwd, TMPDIR] = [folder(t), folder(t)];
  const test = `require(${JSON.stringify(packagePath('dist/index.cjs'))}).openTape('a.jsonl', { record: 'once', codex: '${NEW}' }).then((tape) => {
    const server = child_process.spawn(tape.path, ['app-server']);
    server.stdin.write(${JSON.stringify(jsonl([HELLO]))});
    server.stdout.once('data', () => process.kill(process.pid, 'SIGKILL'));
  })`;
  t.match(await execa(process.execPath, ['-e', test], { cwd, env: { TMPDIR }, reject: false }), {
    signal: 'SIGKILL',
  });
  await until('the end of its processes', () => processesWith(TMPDIR).length === 0);
  t.strictSame([...readdirSync(TMPDIR), ...readdirSync(cwd)], []);
});
