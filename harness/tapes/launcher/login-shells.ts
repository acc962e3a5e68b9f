import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from '../../wire/shell.ts';

const PUT_FIRST = '[ -z "$CODEX_TAPE_BIN" ] || PATH=${CODEX_TAPE_BIN%/*}:$PATH';
const ZSH_FILES = ['.zshenv', '.zprofile', '.zshrc', '.zlogin'];

/**
 * A login shell resets PATH from its profile, and would then find the user's real Codex. This writes start-up
 * files into `folder` that run the user's own and then put the stand-in first again, and gives the variables
 * that make bash and zsh read them.
 */
export function hookLoginShells(folder: string): Record<string, string> {
  const { BASH_ENV, ZDOTDIR } = process.env;
  const bashFile = join(folder, 'bash-env');
  writeFileSync(bashFile, `${BASH_ENV ? sourceIfThere(quote(BASH_ENV)) : ''}\n${PUT_FIRST}\n`);

  for (const name of ZSH_FILES) {
    // The user's .zshenv may name another folder for the files that follow it.
    const lines = [
      `ZDOTDIR=${name === '.zshenv' ? (ZDOTDIR ? quote(ZDOTDIR) : '$HOME') : '$codex_tape_zdotdir'}`,
      sourceIfThere(`"$ZDOTDIR/${name}"`),
      `codex_tape_zdotdir=$ZDOTDIR ZDOTDIR=${quote(folder)}`,
      PUT_FIRST,
    ];
    writeFileSync(join(folder, name), `${lines.join('\n')}\n`);
  }
  return { BASH_ENV: bashFile, ZDOTDIR: folder };
}

function sourceIfThere(file: string): string {
  return `[ ! -r ${file} ] || . ${file}`;
}
