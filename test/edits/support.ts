import { EventEmitter } from 'node:events';
import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { EditLayer } from '../../harness/edits/layer.ts';
import { loadEdits } from '../../harness/edits/load.ts';
import { parseFrame } from '../../harness/wire/frame.ts';

export const layerOf = (edits, options = {}) =>
  new EditLayer({ file: 'chat.jsonl', edits: loadEdits(edits), ...options });

const asBytes = (frames) =>
  frames.map((frame) => (typeof frame === 'string' ? frame : `${JSON.stringify(frame)}\n`)).join('');

/** Connects through a layer. The test plays both the client and the server, and each step waits for the streams. */
export function connect(layer, transport = 'stdio') {
  const [input, output, errors] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const events = new EventEmitter();
  const link = {
    writes: [] as string[],
    stderr: '',
    heard: [] as unknown[],
    held: [] as boolean[],
    exit: undefined as unknown,
  };
  output.on('data', (chunk) => link.writes.push(String(chunk)));
  errors.on('data', (chunk) => (link.stderr += chunk));
  const settled = async (_afterThis?: unknown) => {
    for (let turn = 0; turn < 3; turn++) await setImmediate();
  };

  let inner, end;
  const server = (connection) => {
    inner = connection;
    inner.input.on('data', (chunk) => link.heard.push(String(chunk)));
    inner.input.on('end', () => end({ exit: 0 }));
    inner.events.on('answered', (request) => link.heard.push({ answered: request.id }));
    inner.events.on('held', (isHeld) => link.held.push(isHeld));
    inner.events.on('signal', (signal) => end({ signal }));
    return new Promise((resolve) => (end = resolve));
  };
  const ended = layer
    .wrap(server)({ input, output, errors, transport, events })
    .then((exit) => (link.exit = exit));

  return Object.assign(link, {
    ended,
    settled,
    client: (...frames) => settled(input.write(asBytes(frames))),
    server: (...frames) => settled(inner.output.write(asBytes(frames))),
    idle: (isComplete = false) => settled(inner.events.emit('idle', isComplete)),
    serverEnds: (exit) => settled(end(exit)),
    eof: () => settled(input.end()),
    signal: (name) => settled(events.emit('signal', name)),
    /** The frames that have come since the last call. */
    take: () =>
      link.writes
        .splice(0)
        .join('')
        .split('\n')
        .filter(Boolean)
        .map((line) => parseFrame(line) ?? line),
  });
}

export const note = (method, threadId, params = {}) => ({ method, params: { threadId, ...params } });
export const ask = (id, method, params = {}) => ({ id, method, params });
