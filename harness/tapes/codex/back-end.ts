import { loadAccount } from '../../backend/account-file.ts';
import { loadScript } from '../../backend/script-file.ts';
import { resolveRelease, type Release } from '../../codex/release.ts';
import { systemConfigNote } from '../../codex/system-config.ts';
import { parseInvocation } from '../../protocol/command-line.ts';
import type { CodexProcess } from '../../record/process.ts';
import { openStage, type RecordResult } from '../../record/stage.ts';
import { saveRecording } from '../../record/save/save.ts';
import { replayFinding } from '../../replay/rules.ts';
import type { Connection, Exit } from '../../wire/connection.ts';
import { NEVER_SPAWNED_HINT, type BackEnd, type TapeContext } from '../back-end.ts';
import { nameOfScript } from '../model-script.ts';
import { readNamedFiles } from '../named-files.ts';
import type { TapeOptions } from '../options.ts';
import { coalesceWrites } from './coalesce.ts';
import { holdsMoreThan, withEarlierSetup } from './earlier-recording.ts';

/** Asking npm for `latest` takes seconds, and all the tapes of a run should get the same answer. */
const releases = new Map<string | undefined, Promise<Release>>();

function releaseFor(codex: string | undefined, onProgress: TapeContext['remark']): Promise<Release> {
  if (!releases.has(codex)) releases.set(codex, resolveRelease(codex, { onProgress }));
  return releases.get(codex)!;
}

/** Runs real Codex for each launch. Its traffic stays in memory until it has been redacted. */
export async function openCodexBackEnd(
  file: string,
  { saves, isCutShort, ...given }: TapeOptions & { saves: boolean; isCutShort: boolean },
  { config, remark, check }: TapeContext,
): Promise<BackEnd> {
  const pinned = { ...given, codex: given.codex ?? config.codex };
  const { codex, model, account, live, home, trustProject } = saves ? withEarlierSetup(file, pinned) : pinned;
  const script = model === undefined ? undefined : await loadScript(model);
  const setup = {
    script,
    account: account === undefined ? undefined : await loadAccount(account),
    live,
    home,
    trustProject,
  };
  const release = check?.release ?? (await releaseFor(codex, remark));
  const note = systemConfigNote();
  if (note) remark(note);
  const stage = await openStage({ ...setup, release, workspace: process.cwd(), redact: config.redact });
  const scriptName = nameOfScript(model, script);
  let result: RecordResult | undefined;

  return {
    async serve(launch, connection, _onFinding, client) {
      const { args, cwd, env: clientEnv } = launch;
      const meta = { model: scriptName, files: readNamedFiles(launch) };
      const codex = stage.spawn({ args, cwd, clientEnv, meta, release: check?.releaseOfLaunch() });
      codex.keepPace('stdout', client.output);
      codex.keepPace('stderr', client.errors);
      return join(codex, connection, args);
    },
    async judge() {
      result = await stage.finish();
      check?.onResult(result);
      for (const text of remarksOn(result, script !== undefined)) remark(`${file}: ${text}`);
      const message = `the client never started codex${saves ? ', so there is nothing to record' : ''}`;
      const neverSpawned = replayFinding('never-spawned', {
        recording: file,
        message,
        hint: NEVER_SPAWNED_HINT,
      });
      return {
        findings: result.recording.processes.length === 0 ? [neverSpawned] : [],
        unchecked: result.problems.map((reason) => ({ recording: file, reason, substantial: true })),
      };
    },
    async save() {
      if (!saves || !result) return;
      if (isCutShort && holdsMoreThan(file, result.recording)) {
        const why = "the test's edits cut this run short, and other tests may need the rest";
        return remark(`Kept ${file}: ${why}. Delete the file to record this run.`);
      }
      const isSame = (await saveRecording(file, result.recording)) === 'unchanged';
      remark(`Recorded ${file} on Codex ${release.version}.${isSame ? ' It is unchanged.' : ''}`);
    },
    async close() {
      try {
        // A test that fails asks for no verdict, and what became of its script often says why it failed.
        if (result) return;
        const ended = await stage.finish();
        for (const text of [...remarksOn(ended, script !== undefined), ...ended.problems])
          remark(`${file}: ${text}`);
      } finally {
        await stage.close();
      }
    },
  };
}

/** Passes bytes and signals between a client and Codex. */
async function join(
  codex: CodexProcess,
  { input, output, errors, events }: Connection,
  args: string[],
): Promise<Exit> {
  const { serves, effect } = parseInvocation(args);
  const stdout = coalesceWrites((bytes) => output.write(bytes));
  let signal: NodeJS.Signals | undefined;
  codex.on('stdout', (bytes) => stdout.add(bytes));
  codex.on('stderr', (bytes) => errors.write(bytes));
  // A probe often inherits its caller's input, which is not ours to use up.
  if (effect === 'informs') codex.end();
  else input.on('data', (bytes: Buffer) => codex.write(bytes)).once('end', () => codex.end());
  // A server that is killed orphans its commands. One whose input ends takes them along.
  events.on('signal', (name) => {
    signal ??= name;
    if (serves) void codex.stop();
    else codex.kill(name);
  });

  const exit = await codex.exited;
  stdout.flush();
  // Codex exits in order on SIGTERM, and dies of any other signal.
  return serves && signal && signal !== 'SIGTERM' ? { signal } : exit;
}

function remarksOn(
  { remarks, egress, unscripted, changedFiles }: RecordResult,
  hasScript: boolean,
): string[] {
  const why = hasScript ? 'No reply in the model script fits' : 'There is no model script for';
  return [
    ...remarks,
    ...egress.map(({ message }) => `Note: ${message}, and was refused.`),
    ...[...new Set(unscripted)].map(
      (prompt) => `${why} the prompt ${JSON.stringify(prompt.slice(0, 80))}, so it got a fixed reply.`,
    ),
    ...(changedFiles.length > 0 ? [`The model script changed these files: ${changedFiles.join(', ')}`] : []),
  ];
}
