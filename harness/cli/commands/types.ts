import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { TapeError } from '../../errors.ts';
import { readText, writeText } from '../../files.ts';
import { isFolder } from '../../recording/find.ts';
import { printable } from '../../report/terminal.ts';
import { arrayAt, type Json } from '../../wire/json.ts';
import { chooseRelease, withCodexOption } from '../codex.ts';
import { say } from '../print.ts';

/** Not `codex-tape.d.ts`, which a `baseUrl` would make TypeScript take for the package. */
const FILE_NAME = 'codex-protocol.d.ts';

export function define(command: Command): void {
  withCodexOption(command)
    .description("Write TypeScript declarations of a release's methods, for scenarios, `sent` and edits.")
    .option('--out <file>', `where to write them (default: ${FILE_NAME}, where tsconfig.json finds it)`)
    .addHelpText('after', '\nExample:\n  codex-tape types --codex 0.177.4')
    .action(writeTypes);
}

async function writeTypes({ codex, out }: { codex?: string; out?: string }): Promise<void> {
  const { DECLARATIONS_MARK, declarationsOf } = await import('../../schema/declarations.ts');
  const { loadProtocol } = await import('../../schema/load.ts');

  const folder = out === undefined ? await includedFolder() : isFolder(out) ? out : undefined;
  const file = folder === undefined && out !== undefined ? out : join(folder ?? '.', FILE_NAME);
  if (existsSync(file) && !readText(file).startsWith(DECLARATIONS_MARK)) {
    throw new TapeError('usage', 'this file was not written by `codex-tape types`', {
      file,
      hint: 'Give --out another file, or delete this one.',
    });
  }
  const { version, experimental } = await loadProtocol(await chooseRelease(codex, await loadConfig()));
  await writeText(file, declarationsOf(experimental, version));
  say(printable(`Wrote ${file} for Codex ${version}.`));
  if (out === undefined && folder === undefined) say(`Add it to "include" or "files" in tsconfig.json.`);
}

/** A folder whose declarations TypeScript reads without any change to tsconfig.json, if there is one. */
async function includedFolder(): Promise<string | undefined> {
  if (!existsSync('tsconfig.json')) return '.';
  const { parse } = await import('jsonc-parser');
  const config = parse(readText('tsconfig.json')) as Json;
  const patterns = arrayAt(config, 'include').filter((pattern) => typeof pattern === 'string');
  if (patterns.length === 0) return arrayAt(config, 'files').length > 0 ? undefined : '.';
  return patterns
    .map((pattern) => pattern.replace(/(?:^|\/)(?:\*\*\/)?\*(?:\.ts|\.d\.ts)?$/, '') || '.')
    .find(isFolder);
}
