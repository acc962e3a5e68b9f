import { writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { cachePath } from '../codex/cache-path.ts';
import type { Scratch } from '../codex/scratch.ts';
import { packagePath } from '../files.ts';
import type { ReplaySettings } from '../replay/replay.ts';
import { quote } from '../wire/shell.ts';

/** What a stand-in does when it is started. */
export type Job =
  | { kind: 'replay'; file: string; name: string; project: string; settings: ReplaySettings }
  | { kind: 'record'; socket: string };

/** All that a stand-in knows. It is written into the executable, because clients clear the environment. */
export type StandInSettings = Job & { folder: string; home: string; temporary: string; cache: string };

export interface StandIn {
  path: string;
  env: Record<string, string>;
}

/** Writes an executable named `codex` into the scratch folder. */
export function installStandIn(scratch: Scratch, job: Job): StandIn {
  const bin = scratch.folder('bin');
  const script = join(bin, 'codex');
  const settings: StandInSettings = {
    ...job,
    folder: scratch.root,
    home: homedir(),
    temporary: tmpdir(),
    cache: cachePath(),
  };
  const program = `require(${JSON.stringify(packagePath('dist/stand-in.cjs'))}).main(${JSON.stringify(settings)});`;
  // The second line is a command to sh and a comment to Node. A shebang could not hold a path with a space.
  // Node takes longer to read extra certificates than to start, and the stand-in has no use for them.
  writeFileSync(
    script,
    `#!/bin/sh\n':' //; unset NODE_EXTRA_CA_CERTS; exec ${quote(process.execPath)} "$0" "$@"\n${program}\n`,
    {
      mode: 0o700,
    },
  );
  writeFileSync(`${script}.cmd`, `@"${process.execPath.replaceAll('%', '%%')}" "%~dp0codex" %*\r\n`);
  writeFileSync(join(bin, 'package.json'), '{"type":"commonjs"}\n');

  // A login shell resets PATH from its profile. Bash reads BASH_ENV after that.
  const { PATH, BASH_ENV } = process.env;
  const bashEnv = join(bin, 'bash-env');
  const inherited = BASH_ENV ? `[ -r ${quote(BASH_ENV)} ] && . ${quote(BASH_ENV)}\n` : '';
  writeFileSync(bashEnv, `${inherited}PATH=${quote(bin)}:$PATH\n`);

  const path = process.platform === 'win32' ? `${script}.cmd` : script;
  return {
    path,
    env: { PATH: PATH ? bin + delimiter + PATH : bin, CODEX_TAPE_BIN: path, BASH_ENV: bashEnv },
  };
}
