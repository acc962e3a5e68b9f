import { existsSync } from 'node:fs';
import { basename, relative } from 'node:path';
import { tmpdir } from 'node:os';
import stringify from 'fast-json-stable-stringify';
import { parseFault } from '../../edits/faults/catalog.ts';
import { loadEdits } from '../../edits/load.ts';
import { codeOf, TapeError } from '../../errors.ts';
import { isWithin, realPath } from '../../files.ts';
import { parseInvocation } from '../../protocol/command-line.ts';
import { firstMetaOf } from '../../recording/first-line.ts';
import type { BackEnd, CheckHooks, TapeContext } from '../back-end.ts';
import { withEarlierSetup } from '../codex/earlier-recording.ts';
import { digestOf } from '../digest.ts';
import { scriptNamedBy } from '../model-script.ts';
import { testNameOf } from '../names.ts';
import { askedMode, type TapeOptions } from '../options.ts';
import { describeError, type ServedTape } from '../served-tape.ts';
import { RunFolder, type Instructions, type LaunchFacts, type TapeRun } from './run-folder.ts';
import { substitute } from './substitution.ts';

type Open = (file: string, options: TapeOptions, context: TapeContext) => Promise<ServedTape>;

const POLL_MS = 200;

/** Opens a tape below `check -- COMMAND`. It gets the release in question, saves nothing, and hands its traffic back. */
export async function openForCheck(
  path: string,
  open: Open,
  ...[file, options, context]: Parameters<Open>
): Promise<ServedTape> {
  const folder = new RunFolder(path);
  if (folder.hasEnded)
    throw new TapeError('unavailable', 'the check that started this command has ended', { file });
  const instructions = folder.instructions();
  const { release, upgrade, substitutions = [], project } = instructions;
  const run = describeTape(file, options, project);
  const applied = new Set<number>();
  let watched!: BackEnd;

  const check: CheckHooks = {
    release,
    releaseOfLaunch: () =>
      upgrade && run.launches.length <= (upgrade.launches[run.id] ?? 0) ? upgrade.from : release,
    onResult: ({ recording }) => void (run.processes = recording.processes),
    firstActions:
      substitutions.length > 0 ? (tracked) => substitute(substitutions, run.id, tracked, applied) : undefined,
    watch: (backEnd) =>
      (watched = watch(backEnd, run, () => {
        clearInterval(timer);
        handBack({ ...run, applied: [...applied] });
      })),
  };
  const tape = await open(file, optionsFor(file, options, instructions, run), { ...context, check });

  const handBack = folder.open(run.file);
  let chunks = 0;
  const timer = setInterval(() => {
    if (folder.hasEnded) return void watched.close!();
    if (tape.traffic.chunks + tape.launches.length > chunks) folder.noteTraffic();
    chunks = tape.traffic.chunks + tape.launches.length;
  }, POLL_MS).unref();
  return tape;
}

function describeTape(path: string, { model, account, edits, fault }: TapeOptions, project: string): TapeRun {
  const real = realPath(path);
  // The temporary folder of a test has another name in each run.
  const isTemporary = !isWithin(project, real) && isWithin(realPath(tmpdir()), real);
  const name = isTemporary ? basename(real) : relative(project, real);
  const inline = [model, account, edits].map((option) =>
    typeof option === 'string' ? basename(option) : option,
  );
  return {
    file: existsSync(real) ? relative(project, real) : name,
    id: `${name} ${digestOf(stringify([...inline, fault]))}`,
    launches: [],
    processes: [],
    edits: edits === undefined ? [] : loadEdits(edits),
    applied: [],
    unchecked: [],
  };
}

/** The tape's own script and account, or else those that its recording names. The user's login is never used. */
function optionsFor(
  file: string,
  given: TapeOptions,
  { replays, model }: Instructions,
  run: TapeRun,
): TapeOptions {
  const note = (reason: string, substantial = false) =>
    run.unchecked.push({ recording: run.file, reason, substantial });
  const meta = firstMetaOf(file);
  if (given.fault && 'line' in (parseFault(given.fault).at ?? {})) {
    note('it was replayed, because its fault is placed by a line');
    return { ...given, record: 'none' };
  }
  if (replays && existsSync(file) && askedMode(given) !== 'real') return { ...given, record: 'none' };

  if (meta?.home && given.home === undefined)
    note('it was recorded with --home, and has now run without that config. Give the same --home', true);
  const hasOwn = given.model !== undefined || (meta && (scriptNamedBy(meta) ?? isWithoutScript(meta.model)));
  const options: TapeOptions = { ...given, ...(!hasOwn && model && { model }), record: 'real', live: false };
  if (!meta) return options;
  try {
    return withEarlierSetup(file, options);
  } catch (error) {
    if (codeOf(error) !== 'usage') throw error;
    note(
      'its model script is not at hand, so every prompt got the fixed reply. Give the script with --model',
    );
    return withEarlierSetup(file, { ...options, model: [] });
  }
}

function isWithoutScript(model: { digest?: string } | undefined): boolean {
  return model !== undefined && model.digest === undefined;
}

/** The same back end, which notes its launches in `run` and calls `onClosed` once `run` is complete. */
function watch(backEnd: BackEnd, run: TapeRun, onClosed: () => void): BackEnd {
  const inUse = new Set<LaunchFacts>();
  let judged: ReturnType<BackEnd['judge']> | undefined;
  let closed: Promise<void> | undefined;

  // What the script could not do is for the check to list. It must not fail a command whose tests have passed.
  const judge = async () => {
    const { findings, unchecked } = await backEnd.judge();
    run.unchecked.push(
      ...unchecked.map(({ reason }) => ({ recording: run.file, reason, substantial: false })),
    );
    return { findings, unchecked: [] };
  };
  const close = async () => {
    await (judged ?? judge()).catch((error: unknown) => {
      run.unchecked.push({ recording: run.file, reason: describeError(error), substantial: true });
    });
    await backEnd.close?.();
    onClosed();
  };

  return {
    async serve(launch, connection, ...rest) {
      if (closed) throw new TapeError('unavailable', 'the check has ended this run of the command');
      const isProbe = parseInvocation(launch.args).effect === 'informs';
      const facts = { test: testNameOf(launch.env), isProbe, overlaps: inUse.size > 0 };
      const leave = () => inUse.delete(facts);
      run.launches.push(facts);
      inUse.add(facts);
      connection.input.once('end', leave);
      connection.events.once('signal', leave);
      return backEnd.serve(launch, connection, ...rest).finally(leave);
    },
    get isWaiting() {
      return backEnd.isWaiting;
    },
    judge: () => (judged = judge()),
    close: () => (closed ??= close()),
  };
}
