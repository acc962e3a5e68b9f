import { existsSync } from 'node:fs';
import { cutsShort } from '../edits/edit.ts';
import { EditLayer } from '../edits/layer.ts';
import { TapeError } from '../errors.ts';
import type { Recording } from '../recording/format.ts';
import { Replay } from '../replay/replay.ts';
import { CHECK_FOLDER, type BackEnd, type TapeContext } from './back-end.ts';
import { changedAccount } from './changed-account.ts';
import { changedScript } from './model-script.ts';
import { askedMode, defaultMode, type TapeOptions } from './options.ts';
import { PlayerBackEnd } from './player/back-end.ts';
import { readRecordingOnce } from './recording-cache.ts';
import { ServedTape } from './served-tape.ts';
import { noteOpened } from './unused.ts';

/** Chooses between the player and real Codex for a file, and sets that one up. */
export async function openServedTape(
  file: string,
  options: TapeOptions,
  context: TapeContext,
): Promise<ServedTape> {
  const { check } = context;
  const checkFolder = process.env[CHECK_FOLDER];
  if (checkFolder && !check && options.expectLaunch !== false)
    return (await import('./checked/open.ts')).openForCheck(
      checkFolder,
      openServedTape,
      file,
      options,
      context,
    );

  const watched = (backEnd: BackEnd) => check?.watch(backEnd) ?? backEnd;
  const asked = askedMode(options);
  // The variable is for a whole suite, in which the tests that lay a fault over a recording go on replaying it.
  const keepsReplaying = options.fault && asked === 'all' && !options.record;
  const mode = keepsReplaying ? 'once' : (asked ?? defaultMode());
  const edits =
    options.edits === undefined ? [] : (await import('../edits/load.ts')).loadEdits(options.edits);
  const layerOver = (recording?: Recording) =>
    new EditLayer({ file, edits, fault: options.fault, recording, firstActions: check?.firstActions });
  const expectsLaunch = options.expectLaunch ?? true;
  if (expectsLaunch) noteOpened(file);

  if (!expectsLaunch || ((mode === 'none' || mode === 'once') && existsSync(file))) {
    const recording = expectsLaunch ? readRecordingOnce(file) : { path: file, processes: [] };
    const replay = new Replay(recording, options, context.config);
    return new ServedTape({
      file,
      mode: 'replay',
      backEnd: watched(new PlayerBackEnd(replay, process.cwd()).prepare()),
      edits: layerOver(recording),
      stallTimeout: replay.stallTimeout,
      findings: [
        ...(await changedScript(recording, options.model)),
        ...(await changedAccount(recording, options.account)),
      ],
    });
  }

  if (mode === 'none') {
    throw new TapeError('io', `there is no such recording, and recording is off${asked ? '' : ' in CI'}`, {
      file,
      hint: 'Record it on your own machine and commit it, or ask for a recording with --record once.',
    });
  }
  if (options.fault && mode !== 'real') {
    throw new TapeError('usage', 'a fault is laid over a replay, and this run would record', {
      file,
      hint: 'Record without the fault first.',
    });
  }
  const layer = layerOver();
  const { openCodexBackEnd } = await import('./codex/back-end.ts');
  const backEnd = await openCodexBackEnd(
    file,
    { ...options, saves: mode !== 'real', isCutShort: edits.some(cutsShort) },
    context,
  );
  return new ServedTape({
    file,
    mode: mode === 'real' ? mode : 'record',
    backEnd: watched(backEnd),
    edits: layer,
    stallTimeout: 0,
  });
}
