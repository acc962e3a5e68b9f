import { HOME, isMasked, isPlaceholderPath, TEMP } from '../protocol/placeholders.ts';
import { MADE_UP_VALUES, type PrivateKind } from '../protocol/private.ts';
import { TextSearch, SHORTEST_TEXT } from './text-search.ts';
import { isCommonWord, isPathOrUrl } from './looks.ts';
import { startOfPath, toPosix } from './patterns/folders.ts';
import { disentangle, eachMatch, replaceSpans, spanAt, startsWord, type Span } from './span.ts';
import { spellingsOf } from './spellings.ts';

/** What a folder is replaced by: this very path, or the next free one of its series. */
export interface Role {
  placeholder: string;
  isNumbered: boolean;
}

type Meaning = Pick<Span, 'kind' | 'value' | 'basis'>;

/** Below this length a secret has to stand as a word of its own, since it may well be part of another. */
const UNMISTAKABLE = 12;
const MAX_PATH = 4096;

/** In the output of `env` and of `uname -a`. */
const LABELLED =
  /(?:USER|USERNAME|LOGNAME|HOSTNAME)=([\w.-]{1,64})|(?:Linux|Darwin) ([\w.-]{1,64})(?= \d+\.\d+\.\d)/g;
const LOGIN = /@(?<=([\w.-]{1,64})@)([\w-]{1,64})/g;
const SHORT_LINE = /^\w\w(?=\r?\n)/gm;

/** The values that have turned out to be private, to be found wherever else they occur. */
export class KnownValues {
  readonly #search = new TextSearch<Meaning>();
  readonly #kinds = new Map<string, PrivateKind>();
  readonly #roles = new Map<string, Role>();
  readonly #ownPlaceholders = new Set<string>();
  readonly #pending: [spelling: string, meaning: Meaning][] = [];
  #adopted = 0;
  #hasVagueName = false;
  #longest = 0;

  /** The length of the longest spelling. */
  get longest(): number {
    return this.#longest;
  }

  has(value: string): boolean {
    return this.#kinds.has(value);
  }

  addSecret(kind: PrivateKind, value: string): void {
    const isVague = value.length < 6 || isCommonWord(value) || isMasked(value) || MADE_UP_VALUES.has(value);
    if (isVague || this.#kinds.has(value) || (isPathOrUrl(value) && !value.startsWith('http'))) return;
    this.#kinds.set(value, kind);
    this.#spell(value, { kind, value, basis: 'known' });
  }

  /** Values that are surely credentials, however they look. Hiding one such as `1` or `yes` would garble everything. */
  addCredentials(values: string[]): void {
    for (const value of values)
      if (value.length >= 4) this.#spell(value, { kind: 'secret', value, basis: 'known' });
  }

  addName(kind: 'user' | 'host', name: string): void {
    if (this.#kinds.has(name) || isMasked(name) || name.length > 255) return;
    this.#kinds.set(name, kind);
    if (name.length < SHORTEST_TEXT || isCommonWord(name) || /^[\d.]+$/.test(name)) {
      this.#hasVagueName = true;
      return;
    }
    const meaning: Meaning = { kind, value: name, basis: 'word' };
    this.#spell(name, meaning);
    if (kind === 'user') return;
    this.#spell(name.toLowerCase(), meaning);
    this.#spell(name.toUpperCase(), meaning);
    this.addName('host', name.split('.')[0]!);
  }

  /** The first role that a folder is given holds. */
  addFolder(path: string, role: Role): void {
    const folder = toPosix(path);
    if (folder === role.placeholder) this.#ownPlaceholders.add(folder);
    if (folder === '/' || folder.length > MAX_PATH || folder === role.placeholder || this.#roles.has(folder))
      return;
    this.#roles.set(folder, role);
    const meaning: Meaning = { kind: 'path', value: folder, basis: 'known' };
    this.#spell(folder, meaning);
    if (/^\/(?:tmp|var)\b/.test(folder)) this.#spell(`/private${folder}`, meaning);
    if (path.includes('\\') || /^\w:/.test(path)) this.#spell(folder.replaceAll('/', '\\'), meaning);
    // The folder will hide the home that it lies in, and with it the name.
    const user = /^\/(?:home|Users)\/([^/]+)/.exec(folder)?.[1];
    if (user) this.addName('user', user);
  }

  /** A placeholder that the caller chose is found like the usual ones. */
  addPlaceholderPath(value: string): void {
    if (!isPlaceholderPath(value)) this.#spell(value, { kind: 'path', value, basis: 'placeholder' });
  }

  /** Whether a folder such as `/workspace` really lies there, as it does in many containers. */
  isItsOwnPlaceholder(folder: string): boolean {
    return this.#ownPlaceholders.has(folder);
  }

  roleOf(folder: string): Role | undefined {
    return this.#roles.get(folder);
  }

  /** Whether a folder lies in a workspace or Codex home that has been given its placeholder by name. */
  isInsideGiven(folder: string): boolean {
    for (let end = Math.min(folder.length, MAX_PATH); end > 0; end = folder.lastIndexOf('/', end - 1)) {
      const role = this.#roles.get(folder.slice(0, end));
      if (role) return !role.isNumbered && role.placeholder !== HOME && role.placeholder !== TEMP;
    }
    return false;
  }

  /** Until this is called, `find` is spared the new values. It says whether there were any. */
  adopt(): boolean {
    const before = this.#adopted;
    this.#adopted = this.#kinds.size + this.#roles.size;
    for (const [spelling, meaning] of this.#pending.splice(0)) this.#search.add(spelling, meaning);
    return this.#adopted > before;
  }

  find(text: string, found: Span[]): void {
    this.#search.search(text, (at, end, meaning) => {
      const start = startOf(text, at, end, meaning);
      if (start !== undefined) found.push({ start, end, ...meaning });
      return start !== undefined;
    });
    if (this.#hasVagueName) this.#findVagueNames(text, found);
  }

  /** Replaces each known value in a text, and nothing that only looks private. */
  mask(text: string, replacement: string): string {
    this.adopt();
    const found: Span[] = [];
    this.find(text, found);
    return replaceSpans(text, disentangle(found), () => replacement, []);
  }

  #spell(value: string, meaning: Meaning): void {
    for (const spelling of spellingsOf(value)) {
      this.#pending.push([spelling, meaning]);
      this.#longest = Math.max(this.#longest, spelling.length);
    }
  }

  /** A name such as `root` or `vm` counts in `USER=root`, in `root@vm` and, if no word, as the output of `hostname`. */
  #findVagueNames(text: string, found: Span[]): void {
    const take = (start: number, name: string) => {
      const kind = this.#kinds.get(name);
      if (kind) found.push(spanAt(start, name, kind));
    };
    eachMatch(LABELLED, text, ({ 0: whole, 1: value, 2: name = value ?? '', index }) =>
      take(index + whole.length - name.length, name),
    );
    eachMatch(LOGIN, text, ({ 1: user = '', 2: host = '', index }) => {
      if (this.#kinds.get(user) !== 'user' || this.#kinds.get(host) !== 'host') return;
      take(index - user.length, user);
      take(index + 1, host);
    });
    eachMatch(SHORT_LINE, text, ({ 0: name, index }) => take(index, name));
  }
}

/** Where an occurrence starts, unless it is only a part of another word or path. */
function startOf(text: string, at: number, end: number, { kind, value, basis }: Meaning): number | undefined {
  const next = text[end] ?? '';
  if (kind === 'path') {
    if (/[\w-]/.test(next)) return undefined;
    // `src/root` is not `/root`, but a long path is the same one after any prefix, such as the `a` of a diff.
    return startOfPath(text, at) ?? (value.split('/').length > 3 ? at : undefined);
  }
  if (basis === 'known' && value.length >= UNMISTAKABLE) return at;
  return startsWord(text, at) && !/[A-Za-z\d\u00c0-\u024f]/.test(next) ? at : undefined;
}
