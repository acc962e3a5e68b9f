import { lstatSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { CONFIG_NAME, loadConfig } from '../../config/load.ts';
import { fileError, makeFolder } from '../../files.ts';
import { listShipped } from '../../recording/shipped.ts';
import { printable } from '../../report/terminal.ts';
import { quote } from '../../wire/shell.ts';
import { print } from '../print.ts';
import { inspectProject } from './project.ts';
import { packSelf } from './tarball.ts';
import { configFor, SCENARIO, workflowFor } from './templates.ts';

const WORKFLOW = '.github/workflows/codex-tape.yml';
const TARBALL = '.github/codex-tape.tgz';

/** Adds the starter files that the current folder lacks, and says what to run next. */
export async function writeStarter(): Promise<void> {
  const project = await inspectProject();
  const newest = listShipped().at(-1)?.version ?? 'latest';
  await create(CONFIG_NAME, () => configFor(newest));
  const config = await loadConfig();
  await create(join(config.scenarios, 'first-turn.ts'), () => SCENARIO);

  const tape = project.dependsOnTape ? 'npx --no-install codex-tape' : 'codex-tape';
  const version = /^\d+\.\d+\.\d+$/.exec(config.codex ?? '')?.[0] ?? newest;
  // Beside the scenarios' recordings, where `check` looks by default.
  const recording = shellWord(posix.join(config.recordings, version, 'client.jsonl'));
  const test = project.testsUseTape ? 'npm test' : `${tape} run ${recording} -- ${project.test}`;
  const install = [
    ...(project.install ? [project.install] : []),
    ...(project.dependsOnTape ? [] : [`npm install --global ./${TARBALL}`]),
  ];
  if (!project.dependsOnTape && !isTaken(WORKFLOW)) await create(TARBALL, packSelf);
  await create(WORKFLOW, () =>
    workflowFor({ install, tape, test, recordings: shellWord(config.recordings) }),
  );

  await print(`
Next:
  # Record the scenarios on real Codex. No login is needed.
  ${tape} record
  # Record your client's tests once; after that, this replays them. The workflow runs the same line.
  ${test}
  # Find out whether the latest release would break them.
  ${tape} check --codex latest
`);
}

async function create(path: string, content: () => string | Promise<Buffer>): Promise<void> {
  const isNew = !isTaken(path);
  if (isNew) {
    const data = await content();
    try {
      makeFolder(dirname(path));
      writeFileSync(path, data, { flag: 'wx' });
    } catch (error) {
      throw fileError(path, 'write', error);
    }
  }
  await print(isNew ? `Created ${printable(path)}\n` : `Kept    ${printable(path)}, which already exists\n`);
}

/** A link that leads nowhere counts too. */
function isTaken(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    throw fileError(path, 'write', error);
  }
}

/** A word for the workflow's shell. The quotes after each `$` keep GitHub from reading `${{` as an expression. */
function shellWord(text: string): string {
  return quote(printable(text)).replaceAll('$', () => "$''");
}
