import type { Command } from 'commander';
import type { Release } from '../codex/release.ts';
import type { Config } from '../config/config.ts';
import { say } from './print.ts';

export function withCodexOption(command: Command): Command {
  return command.option(
    '--codex <release>',
    "a version, `latest` or a binary's path (default: the config's pin, else codex on PATH, else latest)",
  );
}

/** The release that `--codex` or the config asks for, fetched with progress where needed. */
export async function chooseRelease(spec: string | undefined, config?: Config): Promise<Release> {
  const { resolveRelease } = await import('../codex/release.ts');
  return resolveRelease(spec ?? config?.codex, { onProgress: say });
}

export async function warnOfSystemConfig(): Promise<void> {
  const note = (await import('../codex/system-config.ts')).systemConfigNote();
  if (note) say(note);
}
