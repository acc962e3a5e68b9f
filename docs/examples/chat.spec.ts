import { openTape } from 'codex-tape';
import { expect, test, vi } from 'vitest';
import { ask } from './client.js';

// Recording starts real Codex, and may have to fetch it first.
vi.setConfig({ testTimeout: 60_000 });

test('greets', async () => {
  await using tape = await openTape('chat.jsonl', { model: 'model.json' });

  expect(await ask('Greet me in French', { codex: tape.path })).toBe('Bonjour, ça va ?');
  await tape.verify();
});

test('shows the answer before the turn ends', async () => {
  await using tape = await openTape('chat.jsonl', { edits: [{ at: 'turn/completed', hold: 'end' }] });
  const onText = vi.fn();
  const answer = ask('Greet me in French', { codex: tape.path, onText });

  await tape.waitFor({ hold: 'end' });
  await vi.waitFor(() => expect(onText).toHaveBeenLastCalledWith('Bonjour, ça va ?'));

  await tape.release('end');
  await answer;
  await tape.verify();
});

test('tries again when the server is overloaded', async () => {
  const error = { code: -32001, message: 'Server overloaded' };
  await using tape = await openTape('chat.jsonl', { edits: [{ at: 'turn/start', nth: 1, error }] });

  await ask('Greet me in French', { codex: tape.path });
  expect(await tape.sent('turn/start')).toHaveLength(2);
  expect(await tape.launches()).toHaveLength(1);
  await tape.verify();
});

test('reports a crash', async () => {
  await using tape = await openTape('chat.jsonl', { fault: 'crash' });

  await expect(ask('Greet me in French', { codex: tape.path })).rejects.toThrow('Codex exited');
  await tape.verify();
});
