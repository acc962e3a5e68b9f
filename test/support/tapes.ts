import { join } from 'node:path';
import { openTape } from '../../harness/index.ts';
import { folder, jsonl, tape } from './cli.ts';
import { clientOn, HELLO, prompt } from './replay.ts';

/** Opens a tape on these lines, and closes it after the test. */
export async function open(t, recorded, options) {
  const opened = await openTape(join(folder(t, { 'a.jsonl': jsonl(recorded) }), 'a.jsonl'), options);
  t.teardown(() => opened.close());
  return opened;
}

/** `codex-tape run` on these lines, in a folder of its own. */
export function run(t, recorded, command, flags = [], files = {}) {
  const cwd = folder(t, { 'a.jsonl': jsonl(recorded), ...files });
  return tape(['run', 'a.jsonl', ...flags, '--', ...command], { cwd });
}

/** A recorded process that is no server. */
export const probe = (args, ...notes) => [
  { _meta: { cmd: ['codex', ...args], format: 1 } },
  ...notes.map((_note) => ({ _note })),
];

/** Has one turn on a server's streams, and gives what the agent said. */
export async function talk(streams, text) {
  const client = clientOn(streams);
  await client.call(HELLO);
  const { result } = await client.call({ id: 1, method: 'thread/start', params: {} });
  const { error } = await client.call(prompt(2, result.thread.id, text));
  if (!error) await client.hear('turn/completed');
  return client.heard.map(({ params }) => params?.delta ?? '').join('');
}
