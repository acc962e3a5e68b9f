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
import { configFor, MODEL, SCENARIO, workflowFor } from './templates.ts';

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
  const model = posix.join(project.tapes, 'model.json');
  if (!project.testsUseTape) await create(model, () => MODEL);
  const tapes = shellWord(project.tapes);
  // Tests that call codex-tape themselves bring their own tapes and script.
  const own = project.testsUseTape ? '' : ` ${tapes} --model ${shellWord(model)}`;
  const test = project.testsUseTape ? project.test : `${tape} run${own} -- ${project.test}`;
  const checkWith = (flags: string) => `${tape} check${own} --codex latest${flags} -- ${project.test}`;
  const install = [
    ...(project.install ? [project.install] : []),
    ...(project.dependsOnTape ? [] : [`npm install --global ./${TARBALL}`]),
  ];
  if (!project.dependsOnTape && !isTaken(WORKFLOW)) await create(TARBALL, packSelf);
  await create(WORKFLOW, () =>
    workflowFor({ install, tape, test, check: checkWith(' --format markdown'), recordings: tapes }),
  );

  await print(`
Next:
  # Record your tests on real Codex, with no login, and commit the tapes. After that, this replays them.
  ${test}
  # Find out whether the latest release breaks them. The workflow does this every day.
  ${checkWith('')}
  # To see what Codex does without any client, record the scenario.
  ${tape} record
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
