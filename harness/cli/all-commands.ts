import { runProgram, type Commands } from './program.ts';

export { realCodex } from '../codex/use.ts';

const COMMANDS: Commands = {
  record: () => import('./commands/record.ts'),
  run: () => import('./commands/run.ts'),
  control: () => import('./commands/control.ts'),
  serve: () => import('./commands/serve.ts'),
  check: () => import('./commands/check.ts'),
  diff: () => import('./commands/diff.ts'),
  bisect: () => import('./commands/bisect.ts'),
  coverage: () => import('./commands/coverage.ts'),
  redact: () => import('./commands/redact.ts'),
  import: () => import('./commands/import.ts'),
  sweep: () => import('./commands/sweep.ts'),
  show: () => import('./commands/show.ts'),
  mcp: () => import('./commands/mcp.ts'),
  types: () => import('./commands/types.ts'),
  releases: () => import('./commands/releases.ts'),
  init: () => import('./commands/init.ts'),
};

export const main = (args: string[]) => runProgram(COMMANDS, args);
