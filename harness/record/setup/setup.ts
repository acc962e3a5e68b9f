import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_ACCOUNT, type Account } from '../../backend/account.ts';
import type { NumberedStep } from '../../backend/events.ts';
import { conversationOf } from '../../conversation/conversation.ts';
import { isFrameEntry, type RecordedProcess } from '../../recording/format.ts';
import { groupBy } from '../../wire/group.ts';
import { stringifyJson, type JsonObject } from '../../wire/json.ts';
import { keptConfig } from './config.ts';
import { withSequenceNotes, type Lifetime } from './overlap.ts';
import { keptSteps, type KeptStep } from './script.ts';

/** `_meta.setup`: what a re-drive needs and the frames do not show. A part with nothing to say is left out. */
export interface Setup extends JsonObject {
  /** The settings of the process's home that are safe to repeat. */
  config?: JsonObject;
  /** The top-level keys of that config of which something was left out. */
  omitted?: string[];
  /** The home's account, if `_meta.account` or the default does not say it. */
  account?: Account;
  /** By the id of their turn. */
  script?: Record<string, KeptStep[]>;
}

/** A process as it was captured, with what surrounded it. */
export interface Surroundings {
  process: RecordedProcess;
  lifetime: Lifetime;
  /** Its home's config when it started, as the author wrote it. */
  config: JsonObject;
  account: Account;
}

/** Adds to each process what a re-drive needs. The result has yet to be redacted. */
export function withSetup(
  all: Surroundings[],
  served: { turn: string | undefined; steps: NumberedStep[] }[],
): RecordedProcess[] {
  const responses = groupBy(served, ({ turn }) => turn ?? '');
  // A script that only talks leaves nothing to keep, and then a long stream need not be read again.
  const onlyTalks = served.every(({ steps }) => steps.every(({ step }) => 'say' in step));

  const processes = all.map(({ process, config: whole, account }) => {
    let traffic: string | undefined;
    const isMentioned = (name: string) =>
      (traffic ??= stringifyJson([
        process.meta,
        ...process.entries.filter(isFrameEntry).map(({ frame }) => frame),
      ])).includes(name);
    const { config, omitted } = keptConfig(whole, isMentioned);
    const turns = onlyTalks
      ? []
      : [...conversationOf(process).threads.values()].flatMap(({ turns }) => [...turns.values()]);
    const script = turns
      .filter(({ started }) => started)
      .map(
        (turn) =>
          [
            turn.id,
            keptSteps(
              (responses.get(turn.id) ?? []).flatMap(({ steps }) => steps),
              turn,
            ),
          ] as const,
      )
      .filter(([, steps]) => steps.length > 0);
    const setup: Setup = {
      ...(Object.keys(config).length > 0 && { config }),
      ...(omitted.length > 0 && { omitted }),
      ...(!isDeepStrictEqual(account, process.meta.account ?? DEFAULT_ACCOUNT) && { account }),
      ...(script.length > 0 && { script: Object.fromEntries(script) }),
    };
    return Object.keys(setup).length === 0 ? process : { ...process, meta: { ...process.meta, setup } };
  });
  return withSequenceNotes(
    processes,
    all.map(({ lifetime }) => lifetime),
  );
}
