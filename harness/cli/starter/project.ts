import { existsSync } from 'node:fs';
import { readJson } from '../../config/parse.ts';
import { isFolder } from '../../recording/find.ts';
import { stringAt, type Json } from '../../wire/json.ts';

/** What the starter files need to know about the project in the current folder. */
export interface Project {
  /** The command that installs its npm dependencies, where it has a `package.json`. */
  install?: string;
  /** The command that runs its tests. */
  test: string;
  dependsOnTape: boolean;
  /** Where its tapes lie, or are to lie. */
  tapes: string;
  /** Its test script already calls codex-tape. */
  testsUseTape: boolean;
}

/** In both tables the first file that exists decides. */
const INSTALL_COMMANDS = {
  'pnpm-lock.yaml': 'corepack enable && pnpm install --frozen-lockfile',
  'yarn.lock': 'corepack enable && yarn install --frozen-lockfile',
  'package-lock.json': 'npm ci',
  'package.json': 'npm install',
};

const TEST_COMMANDS = {
  'Cargo.toml': 'cargo test',
  'go.mod': 'go test ./...',
  'uv.lock': 'uv run pytest',
  'pyproject.toml': 'python3 -m pytest',
  'package.json': 'npm test',
};

export async function inspectProject(): Promise<Project> {
  const test = commandFor(TEST_COMMANDS) ?? 'make test';
  const tapes = isFolder('tests') && !isFolder('test') ? 'tests/tapes/' : 'test/tapes/';
  if (!existsSync('package.json')) return { test, tapes, dependsOnTape: false, testsUseTape: false };
  const manifest = (await readJson('package.json')).value as Json;
  const script = stringAt(manifest, 'scripts', 'test') ?? '';
  const testsUseTape = script.includes('codex-tape');
  const inUse = /codex-tape run +["']?([^\s"'-][^\s"']*)/.exec(script)?.[1];
  return {
    install: commandFor(INSTALL_COMMANDS),
    test: testsUseTape ? 'npm test' : test,
    tapes: inUse ?? tapes,
    dependsOnTape: ['dependencies', 'devDependencies'].some((key) => stringAt(manifest, key, 'codex-tape')),
    testsUseTape,
  };
}

function commandFor(table: Record<string, string>): string | undefined {
  return Object.entries(table).find(([file]) => existsSync(file))?.[1];
}
