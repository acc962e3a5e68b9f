import { existsSync } from 'node:fs';
import type { Account } from '../../backend/account.ts';
import { DEFAULT_MESSAGE } from '../../backend/model.ts';
import { messagesOf } from '../../conversation/conversation.ts';
import type { Message } from '../../conversation/model.ts';
import { TapeError } from '../../errors.ts';
import { firstMetaOf, refuseUnlessRecording } from '../../recording/first-line.ts';
import type { Meta, Recording } from '../../recording/format.ts';
import { readRecording } from '../../recording/read.ts';
import { versionOf } from '../../recording/version.ts';
import { groupBy } from '../../wire/group.ts';
import { stringAt } from '../../wire/json.ts';
import { scriptNamedBy } from '../model-script.ts';
import type { TapeOptions } from '../options.ts';

/**
 * The options for recording a file again. The script, the account and the release stay those that it names,
 * unless `options` give others. It throws where recording again would lose something.
 */
export function withEarlierSetup(file: string, options: TapeOptions): TapeOptions {
  refuseUnlessRecording(file);
  if (!existsSync(file) || !firstMetaOf(file)) return options;
  const earlier = readEarlier(file);
  const { meta } = earlier.processes[0]!;

  const model = options.live ? options.model : (options.model ?? scriptNamedBy(meta));
  if (model === undefined && !options.live && hasOwnReplies(earlier, meta)) {
    const source = meta.live
      ? 'the real model'
      : `a model script that is not at hand${meta.model?.file ? `, ${meta.model.file}` : ''}`;
    throw new TapeError('usage', `its replies came from ${source}, and recording again would lose them`, {
      file,
      hint: `Give ${meta.live ? '--live or ' : ''}--model, or delete the file to record it with the fixed reply.`,
    });
  }
  const account = options.account ?? (options.live ? undefined : (meta.account as Account | undefined));
  return { ...options, model, account, codex: options.codex ?? versionOf(earlier) };
}

/** Whether a file has each request and finished turn of a new recording, and more. */
export function holdsMoreThan(file: string, recording: Recording): boolean {
  if (!firstMetaOf(file)) return false;
  const rest = workIn(readEarlier(file));
  for (const [method, { length }] of workIn(recording)) {
    const earlier = rest.get(method)?.length ?? 0;
    if (earlier < length) return false;
    if (earlier === length) rest.delete(method);
  }
  return rest.size > 0;
}

function workIn({ processes }: Recording): Map<string, Message[]> {
  const isWork = ({ entry, kind, role }: Message) =>
    role === 'turn-completed' || (entry.kind === 'client' && kind === 'request');
  return groupBy(processes.flatMap(messagesOf).filter(isWork), ({ method }) => method);
}

/** A recording that is damaged may be replaced. Its first line is then all that is known of it. */
function readEarlier(file: string): Recording {
  try {
    return readRecording(file);
  } catch {
    return { path: file, processes: [{ meta: firstMetaOf(file)!, line: 1, entries: [] }] };
  }
}

/** A recording that does not say whether it had a script shows it by what the model said or did. */
function hasOwnReplies({ processes }: Recording, { model, live }: Meta): boolean {
  if (model && !live) return model.digest !== undefined;
  return processes.flatMap(messagesOf).some(({ role, item, entry }) => {
    if (role !== 'item-completed' || item?.type === 'userMessage') return false;
    return stringAt(entry.frame.params, 'item', 'text') !== DEFAULT_MESSAGE;
  });
}
