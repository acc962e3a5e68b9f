import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { openTape } from '../../harness/index.ts';
import { folder } from '../support/cli.ts';
import { executable } from '../support/codex.ts';

const LINES = 16_000;
const LINE = `{"method":"flood","params":{"text":"${'x'.repeat(1000)}"}}`;

/** In the place of Codex, a program that writes 16 MB as fast as it can and then leaves a file. */
function flood(t) {
  const root = folder(t);
  const done = join(root, 'done');
  const script = `case "$*" in --version) exec echo codex-cli 9.9.9;; *strict*) exit;; esac
yes '${LINE}' | head -n ${LINES}; touch ${done}`;
  return { file: join(root, 'a.jsonl'), codex: executable(root, 'codex', script), done };
}

for (const edits of [undefined, [{ at: 'flood', nth: 1, merge: { seen: true } }]]) {
  t.test(`Codex waits for a client that does not read${edits ? ', also behind edits' : ''}`, async (t) => {
    const { file, codex, done } = flood(t);
    const tape = await openTape(file, { record: 'real', codex, edits });
    t.teardown(() => tape.close());
    const client = `"$0" app-server </dev/null | { sleep 0.5; test -e ${done} && echo early; wc -l; }`;
    const { stdout } = await execa('sh', ['-c', client, tape.path]);
    t.equal(stdout.trim(), String(LINES));
    t.ok(existsSync(done));
  });
}
