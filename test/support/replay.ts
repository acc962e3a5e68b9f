import { EventEmitter, once } from 'node:events';
import { packagePath } from '../../harness/files.ts';
import { findRecordings } from '../../harness/recording/find.ts';
import { isFrameEntry, toRecording } from '../../harness/recording/format.ts';
import { Replay } from '../../harness/replay/replay.ts';
import { parseFrame } from '../../harness/wire/frame.ts';
import { stringifyJson } from '../../harness/wire/json.ts';
import { LineSplitter } from '../../harness/wire/lines.ts';

export const allGoldens = () => findRecordings(packagePath('recordings'));

export const uuid = (number) => `00000000-0000-7000-8000-${String(number).padStart(12, '0')}`;

export const helloFrom = (name) => ({
  id: 0,
  method: 'initialize',
  params: { clientInfo: { name, version: '1' } },
});
export const HELLO = helloFrom('test');

/** Lines of a recording, for tests that need traffic which no golden has. */
export const lines = {
  /** The first line of a process that `run` has recorded. */
  meta: (meta) => ({ _meta: { cmd: ['codex', 'app-server'], cwd: '/workspace', format: 1, ...meta } }),
  handshake: (hello = HELLO) => [
    { _sent: hello },
    { id: 0, result: { userAgent: 'test/0.177.4 (test)' } },
    { _sent: { method: 'initialized' } },
  ],
  call: (id, method, params, result = {}) => [{ _sent: { id, method, params } }, { id, result }],
  thread: (id, number, params = {}) => [
    ...lines.call(id, 'thread/start', params, { thread: { id: uuid(number) }, ...params }),
    { method: 'thread/started', params: { thread: { id: uuid(number) } } },
  ],
  turn(id, thread, text, { params = {}, middle = [], reply = `re: ${text}` } = {}) {
    const [threadId, turnId] = [uuid(thread), uuid(1000 + id)];
    return [
      { _sent: prompt(id, threadId, text, params) },
      { id, result: { turn: { id: turnId } } },
      { method: 'turn/started', params: { threadId, turn: { id: turnId } } },
      ...middle,
      { method: 'item/agentMessage/delta', params: { threadId, turnId, delta: reply } },
      {
        method: 'turn/completed',
        params: { threadId, turn: { id: turnId, status: 'completed', items: [] } },
      },
    ];
  },
  approval: (thread, decision = 'accept') => [
    { method: 'item/fileChange/requestApproval', id: 0, params: { threadId: uuid(thread) } },
    { _sent: { id: 0, result: { decision } } },
  ],
};

export const prompt = (id, threadId, text, params = {}) => ({
  id,
  method: 'turn/start',
  params: { threadId, input: [{ type: 'text', text }], ...params },
});

export const sentIn = (recorded) => recorded.flatMap((line) => line._sent ?? []);

export function recordingOf(recorded) {
  const entryOf = (line) => {
    if (line._meta) return { kind: 'meta', meta: line._meta };
    if (line._note) return { kind: 'note', note: line._note };
    return line._sent ? { kind: 'client', frame: line._sent } : { kind: 'server', frame: line };
  };
  const entries = recorded.map((line, index) => ({ ...entryOf(line), line: index + 1 }));
  return toRecording('test.jsonl', entries);
}

/** A player with no session around it. `send` gives the frames that follow and the finding, if any. */
export function playerOf(recording, { process = recording.processes[0], match = {}, folders } = {}) {
  const config = { match: { ignore: [], strict: [], background: [], ...match }, redact: [] };
  const replay = new Replay(recording, {}, config);
  /** Another player of the same plan. */
  const newPlayer = () => drive(replay, replay.player(process, folders));
  return { ...newPlayer(), newPlayer };
}

function drive(replay, player) {
  const framesOf = (outputs) => outputs.flatMap((output) => output.frame ?? []);
  return {
    player,
    first: framesOf(player.start()),
    relax: () => framesOf(player.relax()),
    send: (...frames) => {
      const reactions = frames.map((frame) => player.receive(frame));
      const mismatch = reactions.find((reaction) => reaction.mismatch)?.mismatch;
      return {
        frames: framesOf(reactions.flatMap(({ outputs }) => outputs)),
        finding: mismatch && replay.describe(mismatch),
      };
    },
  };
}

/** A client on a pair of streams, which keeps every line that it hears. */
export function clientOn({ stdin, stdout }) {
  const heard = [];
  const raw = [];
  const events = new EventEmitter();
  let ended = false;
  const splitter = new LineSplitter((text, encoding) => {
    raw.push(Buffer.from(text, encoding));
    const frame = parseFrame(text);
    if (frame) heard.push(frame);
  });
  stdout.on('data', (bytes) => {
    splitter.write(Buffer.from(bytes));
    events.emit('change');
  });
  stdout.on('close', () => events.emit('change', (ended = true)));
  stdin.on('error', () => {});

  const client = {
    heard,
    raw,
    send: (...frames) => stdin.write(frames.map((frame) => `${stringifyJson(frame)}\n`).join('')),
    /** Gives `undefined` if the server ends first. */
    async until(find) {
      while (!find(heard) && !ended) await once(events, 'change');
      return find(heard) || undefined;
    },
    hear: (method) => client.until(() => heard.find((frame) => frame.method === method)),
    call(frame) {
      const from = heard.length;
      client.send(frame);
      return client.until(() => heard.slice(from).find(({ id, method }) => id === frame.id && !method));
    },
    /** Sends each recorded client frame once as many server frames have come as had then. */
    async follow({ entries }) {
      let due = 0;
      for (const { kind, frame } of entries.filter(isFrameEntry)) {
        if (kind === 'server') due++;
        else if (await client.until(() => heard.length >= due)) client.send(frame);
      }
      await client.until(() => heard.length >= due);
    },
  };
  return client;
}

/** The command line of scripted-client.js, which describes its groups. */
export const scripted = (...groups) => [
  process.execPath,
  packagePath('test/support/scripted-client.js'),
  JSON.stringify(groups),
];

/** A recorded process as `run` writes it, in which that client has one turn. */
export const chat = (number, text, args = []) => [
  lines.meta({ cmd: ['codex', ...args, 'app-server'] }),
  ...lines.handshake(),
  ...lines.thread(1, number),
  ...lines.turn(2, number, text),
];
