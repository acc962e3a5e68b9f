import { tmpdir } from 'node:os';
import { homeFolder } from '../../files.ts';
import { LOOPBACK_HOST, UUID, UUID_LENGTH } from '../../protocol/ids.ts';
import { HOME } from '../../protocol/placeholders.ts';
import { Bindings } from '../../wire/bindings.ts';
import { PATH_CHARACTER, withBackslashes } from '../../wire/file-path.ts';
import { stringifyJson } from '../../wire/json.ts';
import { anyOf } from '../../wire/regexp.ts';

/** What a value that may differ between runs is. */
export type SlotKind = 'path' | 'uuid' | 'port';

/** A recorded value and the live one that stands for it. */
export type Binding = [recorded: string, live: string];

const PLAIN_PATH = new RegExp(`^(?:[A-Za-z]:)?${PATH_CHARACTER}*$`);
const PORT = String.raw`(?<=${LOOPBACK_HOST})\d{2,5}\b`;
const FIRST_FOLDER = /^\/?[^\\/]*/;

/** A path as it is written in a `file://` URL. */
export function fileUrlPath(path: string): string {
  return new URL(`file:///${path.replace(/^\//, '')}`).pathname;
}

/** The values that differ between runs: it finds them in text, and knows the live one for each recorded one. */
export class LiveValues {
  readonly #pairs = new Bindings();
  /** Folders that correspond unless the client says otherwise. */
  readonly #assumed: Map<string, string>;
  /** Paths with a space or the like, which no pattern can tell from the text around them. */
  readonly #oddPaths = new Set<string>();
  /** Placeholders of private values. */
  readonly #literals = new Set<string>();
  /** Text that every line in need of rewriting holds, unless it is for a UUID. */
  readonly #traces = new Set<string>();
  #hasUuid = false;
  #pattern: RegExp | undefined;
  /** Each change, as the function that takes it back. */
  readonly #undo: (() => void)[] = [];
  #log: Binding[] = [];

  constructor(assumed: Binding[]) {
    this.#assumed = new Map(assumed);
    for (const binding of assumed) this.#notice(binding, 'path');
    for (const folder of [homeFolder(), tmpdir()]) this.#notice([folder, folder], 'path');
  }

  /** Keeps what `action` binds and returns it, or takes it all back if `action` returns false. */
  attempt(action: () => boolean): Binding[] | undefined {
    const [undo, log] = [this.#undo.length, this.#log.length];
    if (action()) return this.#log.slice(log);
    for (const revert of this.#undo.splice(undo).reverse()) revert();
    this.#log.length = log;
    return undefined;
  }

  /** Pairs two values, unless one of them already has another partner. */
  bind(recorded: string, live: string, kind: SlotKind | 'literal'): boolean {
    if (this.#pairs.rightOf(recorded) === live) return true;
    if (!this.#pairs.bind(recorded, live)) return false;
    this.#log.push([recorded, live]);
    this.#undo.push(() => this.#pairs.unbind(recorded, live));
    this.#notice([recorded, live], kind);
    return true;
  }

  forget(bindings: Binding[]): void {
    for (const binding of bindings) {
      this.#pairs.unbind(...binding);
      this.#undo.push(() => this.#pairs.bind(...binding));
    }
  }

  liveValueOf(recorded: string): string | undefined {
    return this.#pairs.rightOf(recorded);
  }

  /** The innermost known folder that holds a recorded path, or the path itself if it is known. */
  folderOf(path: string): Binding | undefined {
    return innermost(path, (folder) => this.#pairs.rightOf(folder) ?? this.#assumed.get(folder));
  }

  livePath(path: string): string {
    return moved(path, this.folderOf(path));
  }

  /** Where a recorded path lies if the project has moved and nothing else has. */
  assumedPath(path: string): string {
    return moved(
      path,
      innermost(path, (folder) => this.#assumed.get(folder)),
    );
  }

  /** Calls `replace` for each path, UUID and loopback port in a text, and each placeholder that is bound. */
  mapSlots(text: string, replace: (kind: SlotKind | 'literal', value: string) => string): string {
    return text.replace((this.#pattern ??= this.#compile()), (value, path, uuid, port) =>
      replace(path ? 'path' : uuid ? 'uuid' : port ? 'port' : 'literal', value),
    );
  }

  /** Recorded text with the live values written in. */
  rewrite(text: string): string {
    return this.mapSlots(text, (kind, value) => {
      if (kind !== 'path') return this.#pairs.rightOf(value) ?? value;
      const path = this.livePath(value).replace(UUID, (id) => this.#pairs.rightOf(id) ?? id);
      const isInUrl = text.startsWith('file://') || /^\/[A-Za-z]:/.test(value);
      return path !== value && isInUrl ? fileUrlPath(path) : path;
    });
  }

  /** Live text with the recorded values written in. */
  restore(text: string): string {
    const assumed = new Map(
      [[HOME, homeFolder()], ...this.#assumed].map(([recorded, live]) => [live, recorded]),
    );
    const partnerOf = (live: string) => this.#pairs.leftOf(live) ?? assumed.get(live);
    return this.mapSlots(text, (kind, value) =>
      kind === 'path' ? moved(value, innermost(value, partnerOf)) : (partnerOf(value) ?? value),
    );
  }

  /** A quick test on a whole line of JSON, which spares most frames the walk. */
  mayRewrite(line: string): boolean {
    for (const trace of this.#traces) if (line.includes(trace)) return true;
    return (
      this.#hasUuid &&
      line.length >= UUID_LENGTH &&
      (line.match(UUID) ?? []).some((id) => this.#pairs.rightOf(id) !== undefined)
    );
  }

  #notice([recorded, live]: Binding, kind: SlotKind | 'literal'): void {
    const known = this.#literals.size + this.#oddPaths.size;
    if (kind === 'literal') this.#literals.add(recorded);
    if (kind === 'path') {
      for (const path of [recorded, live, live.replaceAll('\\', '/'), fileUrlPath(live)])
        if (!PLAIN_PATH.test(path)) this.#oddPaths.add(path);
    }
    if (this.#literals.size + this.#oddPaths.size > known) this.#pattern = undefined;

    if (recorded === live) return;
    if (kind === 'uuid') this.#hasUuid = true;
    else this.#traces.add(kind === 'path' ? FIRST_FOLDER.exec(recorded)![0] : recorded);
    // A line of JSON doubles a backslash.
    if (kind === 'literal') this.#traces.add(stringifyJson(recorded).slice(1, -1));
  }

  #compile(): RegExp {
    const start = String.raw`(?:${anyOf(this.#oddPaths)}|/?[A-Za-z]:[\\/]|/(?!/)${PATH_CHARACTER})`;
    const path = String.raw`(?:(?<![\w.~/<-])|(?<=file://))${start}${PATH_CHARACTER}*(?<![.!?])`;
    const uuid = UUID.source.replaceAll('a-f', 'a-fA-F');
    return new RegExp(`(${path})|(${uuid})|(${PORT})|(?:${anyOf(this.#literals)})(?!\\w)`, 'g');
  }
}

/** The innermost folder of a path that has a partner, with that partner. */
function innermost(
  path: string,
  partnerOf: (folder: string) => string | undefined,
): [string, string] | undefined {
  for (let end = path.length; end > 0;) {
    const folder = path.slice(0, end);
    const partner = partnerOf(folder) ?? partnerOf(withBackslashes(folder));
    if (partner !== undefined) return [folder, partner];
    end = Math.max(path.lastIndexOf('/', end - 1), path.lastIndexOf('\\', end - 1));
  }
  return undefined;
}

function moved(path: string, [from, to] = [path, path]): string {
  // A client on Windows that writes forward slashes gets them back.
  const folder =
    from !== to && /^[A-Za-z]:\//.test(from) && /^[A-Za-z]:/.test(to) ? to.replaceAll('\\', '/') : to;
  return from === path ? folder : folder.replace(/[\\/]$/, '') + path.slice(from.length);
}
