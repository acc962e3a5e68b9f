import type { Command } from 'commander';

export function define(command: Command): void {
  command
    .description(
      'Add a folder for tapes, a config, a starter scenario and a GitHub Actions workflow. Nothing is overwritten.',
    )
    .addHelpText(
      'after',
      `
A project whose package.json does not list codex-tape also gets a copy of it,
.github/codex-tape.tgz, which the workflow installs.

Example:
  codex-tape init`,
    )
    .action(async () => (await import('../starter/write.ts')).writeStarter());
}
