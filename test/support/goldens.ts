import { readdirSync } from 'node:fs';
import { packagePath } from '../../harness/files.ts';
import { toRecording } from '../../harness/recording/format.ts';
import { messagesOf } from '../../harness/conversation/conversation.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { golden, NEW } from './cli.ts';

/** The scenarios that cover the core of the protocol. */
export const FIRST_TWELVE = readdirSync(packagePath('recordings', NEW))
  .map((name) => name.replace('.jsonl', ''))
  .sort()
  .slice(0, 12);

/** A recording from lines as they stand in a file. */
export function fromLines(lines) {
  const entries = lines.map(({ _meta, _note, _sent, ...frame }, index) => {
    const line = index + 1;
    if (_meta) return { kind: 'meta', meta: _meta, line };
    if (_note) return { kind: 'note', note: _note, line };
    return _sent ? { kind: 'client', frame: _sent, line } : { kind: 'server', frame, line };
  });
  return toRecording('made.jsonl', entries);
}

/** Questions to ask of a golden. */
export const view = (version, name) => viewOf(readRecording(golden(version, name)));

export function viewOf(recording) {
  const messages = recording.processes.flatMap(messagesOf);
  const fromServer = messages.filter(({ entry }) => entry.kind === 'server');
  const params = (method) =>
    fromServer
      .filter((message) => message.method === method && message.kind !== 'response')
      .map(({ entry }) => entry.frame.params);
  return {
    recording,
    params,
    /** The server's notifications and requests, in order. */
    methods: fromServer.filter(({ kind }) => kind !== 'response').map(({ method }) => method),
    responses: (method) =>
      fromServer
        .filter((message) => message.method === method && message.kind === 'response')
        .map(({ entry }) => entry.frame),
    items: (method, type) =>
      params(method)
        .map(({ item }) => item)
        .filter((item) => item.type === type),
    turns: params('turn/completed').map(({ turn }) => turn),
    observed: Object.assign(
      {},
      ...recording.processes.flatMap(({ entries }) => entries.map(({ note }) => note?.observed)),
    ),
  };
}
