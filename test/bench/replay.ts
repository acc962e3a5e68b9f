import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UUID } from '../../harness/protocol/ids.ts';
import { CLI, NEW } from '../support/cli.ts';
import { uuid } from '../support/replay.ts';
import { CHILD, figuresOf, MODEL, node, realCodex, tape, underRun } from './sides.ts';

const ECHO = `let rest = '';
process.stdin.on('data', (bytes) => {
  const lines = (rest + bytes).split('\\n');
  rest = lines.pop();
  for (const line of lines) process.stdout.write(JSON.stringify({ id: JSON.parse(line).id, result: {} }) + '\\n');
});`;

const CODEX = ['codex', 'app-server'];

/** Each row is `[work, measure, baseline, target, rounds]`. The recordings come from real Codex, just now. */
export async function replay(folder) {
  const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const path = (conversation) => join(folder, `${conversation}.jsonl`);
  const recording = ['--record', 'all', '--codex', NEW, '--model', file('model.json', JSON.stringify(MODEL))];
  const record = (conversation) => underRun(path(conversation), ['stdio', conversation, ...CODEX], recording);
  for (const conversation of ['greet', 'short', 'long', 'calls']) await record(conversation);

  const short = readFileSync(path('short'), 'utf8');
  const copies = Array.from({ length: 500 }, (_, index) =>
    short
      .replace(UUID, (id) => uuid((index + 1) * 100 + Number(id.slice(-2))))
      .replaceAll('"text":"short"', `"text":"short ${index + 1}"`),
  );
  mkdirSync(join(folder, 'tapes'));
  copies.forEach((text, index) => file(`tapes/${index + 1}.jsonl`, text));

  const echoScript = file('echo.cjs', ECHO);
  const echo = (conversation) => () => figuresOf([...CHILD, 'stdio', conversation, node, echoScript]);
  const real = (conversation) => () => realCodex(conversation);
  const played = (conversation) => () => underRun(path(conversation), ['stdio', conversation, ...CODEX]);
  const tests = (count, how) => () => figuresOf([...CHILD, 'tests', count, join(folder, 'tapes'), how]);
  const launches = (count) => {
    const all = file(`launches-${count}.jsonl`, copies.slice(0, count).join(''));
    return async () => {
      const { ms, mib } = await tape(['run', all, '--', ...CHILD, 'launches', count]);
      return { ms: ms / count, mib };
    };
  };
  const serve = () => figuresOf([...CHILD, 'five', 'greet', node, CLI, 'serve', path('greet')]);
  const reply =
    (name, server = CODEX) =>
    () =>
      underRun(path(name), ['five', 'greet', ...server]);
  const bare = () => figuresOf([...CHILD, 'five', 'greet', node, echoScript]);
  const turn = real('short');
  const throughCats = () =>
    figuresOf([...CHILD, 'stdio', 'calls', 'sh', '-c', 'cat | "$@" | cat', 'sh', node, echoScript]);

  return [
    ['Spawn to first reply', reply('short'), bare, 0.4, 11],
    ['First reply, from 2,000 recorded calls', reply('calls'), bare, 0.4, 11],
    ['First reply, from 20,000 recorded deltas', reply('long'), bare, 0.4, 11],
    ['First reply, as `node PATH`', reply('short', ['node']), bare, 1.15, 11],
    ['First reply, to the first launch of a run', played('greet'), echo('greet'), 0.4, 21],
    ['First reply, from `serve`', serve, bare, undefined, 11],
    ['Spawn to finished turn', () => underRun(path('short'), ['five', 'short', ...CODEX]), turn, 1 / 15, 11],
    ['Finished turn, in the first launch of a run', played('short'), turn, 1 / 15, 11],
    ['20,000 deltas over stdio', played('long'), real('long'), 1 / 10, 7],
    [
      '20,000 deltas over WebSocket',
      () => underRun(path('long'), ['socket', 'long']),
      real('long'),
      1 / 10,
      7,
    ],
    ['2,000 round trips', played('calls'), echo('calls'), 1 / 0.8, 11],
    ['2,000 round trips through two `cat`s, without codex-tape', throughCats, echo('calls'), undefined, 11],
    ['`run` with 50 launches, for each', launches(50), turn, undefined, 5],
    ['`run` with 500 launches, for each', launches(500), turn, 1 / 15, 5],
    ['`openTape`, launch, turn and verify, 1 test', tests(1, 'spawn'), bare, undefined, 11],
    ['`openTape`, launch, turn and verify, each of 50 tests', tests(50, 'spawn'), bare, 0.5, 5],
    ['`openTape`, launch, turn and verify, each of 500 tests', tests(500, 'spawn'), bare, 0.5, 3],
    ['`openTape`, connect, turn and verify, each of 500 tests', tests(500, 'connect'), turn, 1 / 100, 3],
    ['Recording 20,000 deltas', () => record('long'), real('long'), 1.1, 7],
  ];
}
