import type { Item, Message } from '../conversation/model.ts';
import { OUTPUT_FIELD } from '../protocol/command-output.ts';
import type { Frame } from '../wire/frame.ts';
import { stringAt, valueAt, type JsonObject } from '../wire/json.ts';
import type { FieldComparer } from './fields.ts';
import { drift, type Drift } from './rules.ts';

/** Whether Codex streams what a command prints right after its start is chance. Later output is always streamed. */
const EARLY_OUTPUT_S = 0.25;

/** The frames in which each command's output was streamed. */
export function outputStreams(messages: Message[]): Map<Item, Message[]> {
  const streams = new Map<Item, Message[]>();
  for (const message of messages) {
    const { role, item } = message;
    if (role === 'command-output' && item)
      streams
        .set(item, streams.get(item) ?? [])
        .get(item)!
        .push(message);
  }
  return streams;
}

/** Compares the streams of one command. How the output is cut into frames varies, so only the first of each is read. */
export function compareStreams(before: Message[], after: Message[], fields: FieldComparer): Drift[] {
  const [[old], [fresh]] = [before, after];
  if (!old) return [];
  const { method } = old;
  if (!fresh) {
    const message = `${method} no longer comes`;
    return isDependable(before.at(-1)!) ? [drift('frame-removed', message, { message, method })] : [];
  }
  const found = fields.compare(method, withoutText(old), withoutText(fresh));
  if (holdsOutput(old) !== true || holdsOutput(fresh) !== false) return found;
  const path = 'params.delta';
  const message = `${path} of ${method} is no longer a part of the command's output`;
  const changes = [{ path, before: textOf(old), after: textOf(fresh) }];
  return [...found, drift('value-changed', `${method} ${path}`, { message, method, path, changes })];
}

function isDependable({ entry, item }: Message): boolean {
  const started = item?.started?.entry;
  // The user's own shell command is streamed from its first byte.
  if (stringAt(started?.frame, 'params', 'item', 'source') === 'userShell') return true;
  return (entry.t ?? 0) - (started?.t ?? Infinity) >= EARLY_OUTPUT_S;
}

function textOf({ entry }: Message): string | undefined {
  return stringAt(entry.frame, 'params', 'delta');
}

function withoutText(message: Message): Frame {
  const { frame } = message.entry;
  if (textOf(message) === undefined) return frame;
  return { ...frame, params: { ...(frame.params as JsonObject), delta: '' } };
}

/** `undefined` where that cannot be told. */
function holdsOutput(message: Message): boolean | undefined {
  const output = valueAt(message.item?.completed?.entry.frame, 'params', 'item', OUTPUT_FIELD);
  const text = textOf(message);
  return typeof output === 'string' && text !== undefined ? output.includes(text) : undefined;
}
