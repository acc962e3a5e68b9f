// Compiles the tap tests once and hands them to Node's runner: tap's own costs 1.5 s of CPU a file.
// Arguments pick test files by a part of their path: npm test -- replay wire/lines
import { spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { compileTests } from './compile-tests.js';

const tests = await compileTests(process.argv.slice(2), '.cache/test');
const { status } = spawnSync(
  process.execPath,
  ['--test', '--test-reporter=spec', `--test-concurrency=${availableParallelism()}`, ...tests],
  { stdio: 'inherit', env: { TAP_TIMEOUT: '300', ...process.env } },
);
process.exit(status ?? 1);
