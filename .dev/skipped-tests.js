// The test files that cannot run on a system, by the reason. A single test skips itself with tap's `skip`.
const LINUX_GOLDENS = 'expects Codex to do here what it did for the goldens, which were made on Linux';
const NEEDS_WINDOWS = {
  'needs Windows: npm run test:windows uses Wine': ['windows/record', 'windows/replay'],
};

const SKIPPED = {
  linux: NEEDS_WINDOWS,
  darwin: {
    ...NEEDS_WINDOWS,
    [LINUX_GOLDENS]: ['drift/check'],
    'watches processes in ways that only Linux offers': ['codex/clean-up', 'tapes/launcher'],
  },
  win32: {
    "needs a Codex that takes the stage's home for the user's": ['record/real-skills'],
    [LINUX_GOLDENS]: [
      'drift/check',
      'drift/mutation',
      'drift/redrive',
      'drift/redrive-steps',
      'mcp/behaviour',
    ],
    "needs Codex's shell and sandbox as they are on Unix": [
      'backend/missed',
      'drift/setup',
      'edits/real.property',
      'mcp/claims',
      'mcp/command',
      'record/patches',
      'record/save',
      'record/test-home',
      'redact/unchanged',
    ],
    'runs sh scripts, or a terminal': [
      'cli/coverage',
      'clients/tui',
      'codex/cache',
      'codex/clean-up',
      'codex/release',
      'docs/pages',
      'drift/command/check',
      'record/back-pressure',
      'record/isolation',
      'redact/command',
      'replay/folders',
      'scenario/record',
      'sweep/sweep',
      'tapes/folder',
      'tapes/launcher',
      'tapes/processes',
      'tapes/record-again',
      'tapes/run',
      'tapes/trace',
    ],
    'needs signals, links or file modes': [
      'cli/init',
      'cli/types',
      'clients/jest',
      'files',
      'package',
      'record/live',
      'tapes/behaviours',
      'tapes/examples',
    ],
    'expects Unix paths, or removes a folder that a process is in': [
      'redact/redactor',
      'replay/goldens',
      'replay/serve',
      'tapes/control',
      'tapes/tape',
    ],
  },
};

/** Why the file `test/NAME.test.ts` cannot run on this system, if it cannot. */
export function reasonToSkip(name) {
  return Object.entries(SKIPPED[process.platform] ?? {}).find(([, names]) => names.includes(name))?.[0];
}
