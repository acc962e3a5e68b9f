import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { loadScript } from '../backend/script-file.ts';
import type { Script } from '../backend/script.ts';
import { systemConfigNote } from '../codex/launch.ts';
import { resolveRelease } from '../codex/release.ts';
import { messageOf } from '../errors.ts';
import type { Report, Unchecked } from '../findings.ts';
import { parseInvocation } from '../protocol/command-line.ts';
import type { CodexProcess } from '../record/process.ts';
import { openStage, type StageOptions } from '../record/stage.ts';
import { writeRecording } from '../recording/write.ts';
import { replayFinding } from '../replay/rules.ts';
import { gatherBursts } from './burst.ts';
import { exitCodeOf } from './command.ts';
import { onPackets, sendPacket, type RelayedLaunch } from './relay.ts';
import { NEVER_SPAWNED_HINT } from './verdict.ts';

export interface RecorderSettings extends Pick<
  StageOptions,
  'workspace' | 'live' | 'home' | 'trustProject' | 'redact'
> {
  file: string;
  /** Where stand-ins connect. */
  socket: string;
  codex?: string;
  model?: string | Script;
}

export interface Recorder {
  /** Stops Codex, and writes the recording unless the report finds fault with it. */
  save(): Promise<Report>;
  close(): Promise<void>;
}

/** Runs real Codex for each stand-in that connects. Its traffic stays in memory until it has been redacted. */
export async function openRecorder(
  settings: RecorderSettings,
  remark: (text: string) => void,
): Promise<Recorder> {
  const { file, socket: address, codex, model, ...options } = settings;
  const script = typeof model === 'string' ? await loadScript(model) : model;
  const release = await resolveRelease(codex, { onProgress: remark });
  const note = systemConfigNote();
  if (note) remark(note);

  const stage = await openStage({ ...options, release, script });
  const refusals: string[] = [];
  const server = createServer((socket) =>
    serve(socket, ({ args, cwd, env }) => {
      try {
        return stage.spawn({ args, cwd, clientEnv: env });
      } catch (error) {
        refusals.push(messageOf(error));
        throw error;
      }
    }),
  );
  await once(server.listen(address), 'listening');

  return {
    async save() {
      server.close();
      const { recording, egress, unscripted, problems } = await stage.finish();
      for (const { message } of egress) remark(`Note: ${message}, and was refused.`);
      for (const prompt of new Set(unscripted)) {
        const why = script ? 'No reply in the model script fits' : 'There is no model script for';
        remark(`${why} the prompt ${JSON.stringify(prompt.slice(0, 80))}, so it got a fixed reply.`);
      }
      const unchecked = [...refusals, ...problems].map((reason): Unchecked => ({
        recording: file,
        reason,
        substantial: true,
      }));
      const message = 'the client never started codex, so there is nothing to record';
      const isEmpty = recording.processes.length + refusals.length === 0;
      const findings = isEmpty
        ? [replayFinding('never-spawned', { recording: file, message, hint: NEVER_SPAWNED_HINT })]
        : [];
      if (findings.length + unchecked.length === 0) {
        await writeRecording(file, recording);
        remark(`Recorded ${file} on Codex ${release.version}.`);
      }
      return { title: `Recording of ${file}`, checked: [file], findings, unchecked };
    },
    async close() {
      server.close();
      await stage.close();
    },
  };
}

function serve(socket: Socket, spawn: (launch: RelayedLaunch) => CodexProcess): void {
  let codex: CodexProcess | undefined;
  let serves = false;
  const finish = (code: number) => {
    sendPacket(socket, 'exit', String(code));
    socket.end();
  };
  onPackets(socket, (packet, bytes) => {
    if (packet === 'stdin') codex?.write(bytes);
    else if (packet === 'end') codex?.end();
    // A server that is killed orphans its commands. One whose input ends takes them along.
    else if (packet === 'signal')
      void (serves ? codex?.stop() : codex?.kill(bytes.toString() as NodeJS.Signals));
    else launch(JSON.parse(bytes.toString()) as RelayedLaunch);
  });
  socket.on('error', () => {});
  socket.on('close', () => void codex?.stop());

  function launch(request: RelayedLaunch): void {
    try {
      codex = spawn(request);
    } catch (error) {
      sendPacket(socket, 'stderr', `codex-tape: ${messageOf(error)}\n`);
      return finish(2);
    }
    serves = parseInvocation(request.args).serves;
    const stdout = gatherBursts((bytes) => sendPacket(socket, 'stdout', bytes));
    codex.on('stdout', (bytes) => stdout.add(bytes));
    codex.on('stderr', (bytes) => sendPacket(socket, 'stderr', bytes));
    void codex.exited.then((exit) => {
      stdout.flush();
      finish('exit' in exit ? exit.exit : exitCodeOf(exit.signal as NodeJS.Signals));
    });
  }
}
