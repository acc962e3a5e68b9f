import { tmpdir, userInfo } from 'node:os';
import { homeFolder, realPath } from '../../files.ts';
import { UUID } from '../../protocol/ids.ts';
import { isUnknownFolder } from '../../protocol/placeholders.ts';
import { isFrameEntry, type RecordedProcess } from '../../recording/format.ts';
import { withBackslashes } from '../../wire/file-path.ts';
import { mapStrings } from '../../wire/json.ts';
import { fileUrlPath, type LiveValues } from './live-values.ts';
import { areMadeUpNames, LOST_VALUE } from '../../protocol/made-up.ts';
import { isInside, liveTemporaryFoldersOf, temporaryFolderOf } from './temporary.ts';

/** One name in a path, and the path up to its end. */
interface Step {
  name: string;
  path: string;
}

export interface PathsOptions {
  values: LiveValues;
  process: RecordedProcess;
  /** The live project, if the recording was made in one. */
  project: string | undefined;
  idsFit: (recorded: string, live: string) => boolean;
  /** Whether a live name is a recorded one with values in place of its placeholders. */
  fillsPlaceholders: (recorded: string, live: string) => boolean;
}

/** Decides whether a live path stands for a recorded one, and binds the folders that differ. */
export class Paths {
  readonly #values: LiveValues;
  readonly #options: PathsOptions;

  constructor(options: PathsOptions) {
    this.#values = options.values;
    this.#options = options;
  }

  /** Any path. Outside the temporary folder, a name may differ in its UUIDs alone. */
  fit(recorded: string, live: string, mayBeMadeUp = temporaryFolderOf(recorded) !== undefined): boolean {
    const expected = this.#values.livePath(recorded);
    if (withBackslashes(live) === withBackslashes(expected) || live === fileUrlPath(expected)) return true;
    const temporary = temporaryFolderOf(recorded);
    const known = this.#values.folderOf(recorded);
    const below = (from: string, to: string) =>
      isInside(live, to) &&
      this.#values.attempt(() => this.#stepsFit(stepsOf(recorded, from), stepsOf(live, to), mayBeMadeUp)) !==
        undefined;

    if (temporary && this.#isTaken(recorded, live)) return false;
    if (known && known[0] !== temporary) return below(...known);
    return temporary
      ? liveTemporaryFoldersOf(live).some((folder) => below(temporary, folder))
      : below('', '');
  }

  /** A working directory. */
  fitAsDirectory(recorded: string, live: string): boolean {
    const bind = () => this.#values.bind(recorded, live, 'path');
    const { project } = this.#options;
    if (project === undefined) return bind() || recorded === live || this.fit(recorded, live);
    if (recorded === live || this.fit(recorded, live, true)) {
      bind();
      return true;
    }
    const known = this.#values.folderOf(recorded);
    if (known && known[0] !== temporaryFolderOf(recorded)) {
      // The client may reach the folder through a link.
      const isSame = realPath(live) === realPath(this.#values.livePath(recorded));
      if (isSame) bind();
      return isSame;
    }
    return this.#isOfSameKind(recorded, live, project) && bind();
  }

  /** For a recorded directory outside the project, whose place on this machine is not known. */
  #isOfSameKind(recorded: string, live: string, project: string): boolean {
    const temporary = temporaryFolderOf(recorded);
    const [steps, last] = [stepsOf(recorded, temporary ?? ''), stepsOf(live, '').at(-1)];
    const name = steps.at(-1)?.name;
    if (name === undefined || !last || LOST_VALUE.test(live) || this.#isInProject(live)) return false;
    if (temporary) {
      const [folder] = liveTemporaryFoldersOf(live);
      // A folder that a test makes inside its temporary one, such as `repo`, keeps its name.
      const keepsName = steps.length > 1 && /^[a-z]+$/.test(name);
      const isBelow = folder !== undefined && stepsOf(live, folder).length > 0;
      return isBelow && (!keepsName || name === last.name) && !this.#isTaken(recorded, live);
    }
    // A folder above or beside the project moves with the checkout.
    const mayHaveMoved = name === last.name || (isInside(project, live) && stepsOf(live, '').length > 1);
    if (!isUnknownFolder(recorded)) return steps.length > 1 && mayHaveMoved;
    // The recording has hidden where it was, so it may be wherever tests keep their folders.
    return [homeFolder(), stepsOf(project, '')[0]?.path ?? project, ...liveTemporaryFoldersOf(live)].some(
      (folder) => folder !== live && isInside(live, folder),
    );
  }

  #stepsFit(recorded: Step[], live: Step[], mayBeMadeUp: boolean): boolean {
    let [at, liveAt] = [0, 0];
    while (at < recorded.length && liveAt < live.length) {
      const [a, b] = [recorded[at]!, live[liveAt]!];
      const surplus = live.length - liveAt - (recorded.length - at);
      if (this.#namesFit(a, b, mayBeMadeUp)) {
        const isBound = this.#values.livePath(a.path) === b.path || this.#values.bind(a.path, b.path, 'path');
        if (!isBound) return false;
        at++;
        liveAt++;
        continue;
      }
      // A runner with workers puts a numbered folder in between, as pytest does with `popen-gw0`.
      if (surplus === 0 || !temporaryFolderOf(a.path) || !/\d/.test((surplus > 0 ? b : a).name)) return false;
      if (surplus > 0) liveAt++;
      else at++;
    }
    return at === recorded.length && liveAt === live.length;
  }

  #namesFit(recorded: Step, live: Step, mayBeMadeUp: boolean): boolean {
    const liveIds = live.name.match(UUID) ?? [];
    const recordedIds = recorded.name.match(UUID) ?? [];
    if (liveIds.length !== recordedIds.length) return false;
    if (!recordedIds.every((id, at) => id === liveIds[at] || this.#options.idsFit(id, liveIds[at]!)))
      return false;
    let next = 0;
    const name = recorded.name.replace(UUID, () => liveIds[next++]!);
    if (name === live.name || this.#options.fillsPlaceholders(name, live.name)) return true;
    const isTemporary = temporaryFolderOf(recorded.path) !== undefined;
    return mayBeMadeUp && (areMadeUpNames(name, live.path, isTemporary) || differInUser(name, live.name));
  }

  /** Whether a live path already means something else: a part of the project, or another path of the recording. */
  #isTaken(recorded: string, live: string): boolean {
    if (this.#isInProject(live)) return true;
    const own = keyOf(recorded, temporaryFolderOf(recorded)!);
    const keys = liveTemporaryFoldersOf(live).map((folder) => keyOf(live, folder));
    return keys.some((key) => key !== own && temporaryPathsOf(this.#options.process, this.#values).has(key));
  }

  #isInProject(live: string): boolean {
    const { project } = this.#options;
    const isInTemporary =
      project !== undefined && isInside(tmpdir(), project) && liveTemporaryFoldersOf(live).length > 0;
    return project !== undefined && isInside(live, project) && !isInTemporary;
  }
}

function stepsOf(path: string, folder: string): Step[] {
  return [...path.slice(folder.length).matchAll(/[^\\/]+/g)].map(({ 0: name, index }) => ({
    name,
    path: path.slice(0, folder.length + index + name.length),
  }));
}

/** As in `pytest-of-root`. A name as common as that is not hidden in a recording. */
function differInUser(recorded: string, live: string): boolean {
  const start = live.slice(0, live.lastIndexOf('-') + 1);
  try {
    return start !== '' && recorded.startsWith(start) && live === start + userInfo().username;
  } catch {
    // A container may run as a number that has no name.
    return false;
  }
}

function keyOf(path: string, temporaryFolder: string): string {
  return path.slice(temporaryFolder.length).replaceAll('\\', '/');
}

const temporaryPaths = new WeakMap<RecordedProcess, Set<string>>();

/** The temporary paths that the recorded client named, without the temporary folder. */
function temporaryPathsOf(process: RecordedProcess, values: LiveValues): Set<string> {
  const known = temporaryPaths.get(process);
  if (known) return known;
  const paths = new Set<string>();
  const collect = (text: string) =>
    values.mapSlots(text, (kind, value) => {
      const folder = kind === 'path' ? temporaryFolderOf(value) : undefined;
      if (folder) paths.add(keyOf(value, folder));
      return value;
    });
  process.meta.cmd?.forEach(collect);
  for (const entry of process.entries)
    if (isFrameEntry(entry) && entry.kind === 'client') mapStrings(entry.frame, collect);
  temporaryPaths.set(process, paths);
  return paths;
}
