import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../harness/files.ts';

/** The two releases that have goldens. */
export const OLD = '0.147.0';
export const NEW = '0.177.4';

export const CLI = packagePath('dist/codex-tape.cjs');

export const golden = (version, name) => packagePath('recordings', version, `${name}.jsonl`);

/** Runs the built CLI as a user would: outside CI, and without throwing on its exit code. */
export function tape(args, options = {}) {
  return execa(process.execPath, [CLI, ...args], {
    reject: false,
    ...options,
    env: { CI: undefined, NO_COLOR: '1', ...options.env },
  });
}

/** A folder outside the checkout that holds `files` and is removed after the test. */
export function folder(t, files = {}, parent = tmpdir()) {
  const root = realpathSync(mkdtempSync(join(parent, 'tape-test-')));
  t.teardown(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

export const jsonl = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');
