// The things that the rows time. Each gives `{ms, mib}`.
import { once } from 'node:events';
import { execa } from 'execa';
import { resolveRelease } from '../../harness/codex/release.ts';
import { packagePath } from '../../harness/files.ts';
import { openStage } from '../../harness/record/stage.ts';
import { CLI, NEW } from '../support/cli.ts';
import { command } from './client.ts';
import { deltasOf } from './inputs.ts';

export const node = process.execPath;
export const CHILD = [node, packagePath('.cache/bench/child.js')];

export const MODEL = [
  { when: 'short', steps: [{ say: deltasOf(3) }] },
  { when: 'long', steps: [{ say: deltasOf(20_000) }] },
];

/** The figures that `child.ts` prints. A client that only greets leaves the recording, so any exit code will do. */
export async function figuresOf([program, ...args], options) {
  const { stdout, stderr } = await execa(program, args, { reject: false, ...options });
  if (stdout === '') throw new Error(stderr);
  return JSON.parse(stdout);
}

/** A command of codex-tape, from its start to its end. */
export const tape = (args, options) => command([node, CLI, ...args], options);

/** The client's own figures, under a tape server that has just started. */
export const underRun = (file, work, flags = ['--record', 'none']) =>
  figuresOf([node, CLI, 'run', file, ...flags, '--', ...CHILD, ...work]);

/** Real Codex with the scripted model and a fresh home, and nothing of ours between it and the client. */
export async function realCodex(conversation) {
  const release = await resolveRelease(NEW);
  const stage = await openStage({ release, script: MODEL });
  // `env` in the place of Codex prints the variables that isolate it.
  const printer = stage.spawn({ args: ['-0'], release: { ...release, binary: '/usr/bin/env' } });
  const [printed] = await once(printer, 'stdout');
  const env = Object.fromEntries(
    String(printed)
      .split('\0')
      .slice(0, -1)
      .map((variable) => variable.split(/=(.*)/s, 2)),
  );
  const options = { env, extendEnv: false, cwd: stage.workspace };
  return figuresOf([...CHILD, 'stdio', conversation, release.binary, 'app-server'], options).finally(() =>
    stage.close(),
  );
}
