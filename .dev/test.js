// Compiles the tap tests once and hands them to Node's runner: tap's own costs 1.5 s of CPU a file.
// Arguments pick test files by a part of their path: npm test -- replay wire/lines
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { compileTests } from './compile-tests.js';
import { reasonToSkip } from './skipped-tests.js';

const tests = await compileTests(process.argv.slice(2), '.cache/test');
for (const file of tests) {
  const name = file.slice('.cache/test/'.length, -'.test.js'.length);
  const skip = reasonToSkip(name);
  if (skip)
    writeFileSync(file, `import test from 'node:test'; test('${name}', ${JSON.stringify({ skip })});`);
}

const { status } = spawnSync(
  process.execPath,
  ['--test', '--test-reporter=spec', `--test-concurrency=${availableParallelism()}`, ...tests],
  { stdio: 'inherit', env: { TAP_TIMEOUT: '300', ...process.env } },
);
process.exit(status ?? 1);
