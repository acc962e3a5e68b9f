import { tmpdir } from 'node:os';
import { threadIdOf, turnIdOf, UUID } from '../../protocol/ids.ts';
import { isFrameEntry, type Recording } from '../../recording/format.ts';
import { WORKSPACE } from '../../protocol/placeholders.ts';
import type { PrivateKind } from '../../redact/scrubber.ts';
import { isAbsolutePath } from '../../wire/file-path.ts';
import { stringifyJson } from '../../wire/json.ts';
import { fileUrlPath, type LiveValues, type SlotKind } from './live-values.ts';
import type { Privacy } from './privacy.ts';

const TEMPORARY = /^(?:(?:\/private)?\/(?:tmp|var\/tmp|var\/folders\/[^/]+\/[^/]+\/T)\/|.*\\Temp\\)./;

/** Private values that name something, so that the server may repeat them. The others describe the machine. */
const ECHOED = new Set<PrivateKind>(['secret', 'email', 'id']);

const PLACEHOLDER = /redacted-(user|host|id|secret)-\d+/;
const SPACE = /(\s+)/;
/** An ordinary word, or `undefined`, in place of a secret is a change in the client. */
const SHORTEST_SECRET = 12;

/** Decides whether two texts differ only in what varies between runs, and binds what does. */
export class Tolerance {
  readonly #values: LiveValues;
  readonly #privacy: Privacy;
  readonly #recording: Recording;

  constructor(values: LiveValues, privacy: Privacy, recording: Recording) {
    this.#values = values;
    this.#privacy = privacy;
    this.#recording = recording;
  }

  directory(recorded: string, live: string): boolean {
    if (!isAbsolutePath(recorded) || !isAbsolutePath(live)) return recorded === live;
    return this.#values.bind(recorded, live, 'path') || recorded === live || this.#path(recorded, live);
  }

  /** The texts may hold the marks that `Privacy` leaves for private values. */
  text(recorded: string, live: string): boolean {
    return this.#values.attempt(() => this.#slotsFit(recorded, live)) !== undefined;
  }

  /** A value that is one path from end to end, spaces and all. */
  wholePath(recorded: string, live: string): boolean {
    return isAbsolutePath(recorded) && isAbsolutePath(live) && this.#path(recorded, live);
  }

  /** The last resort, for private values that only the redactor could find, as it had the whole recording. */
  redacted(recorded: string, live: string): boolean {
    // Someone's home, spelt as on Windows or in a URL.
    const hasHome = /home|Users/.test(recorded) && !recorded.includes(WORKSPACE);
    if (hasHome && this.#privacy.blur(recorded) === this.#privacy.blur(live)) return true;
    if (!PLACEHOLDER.test(recorded)) return false;
    const words = recorded.split(SPACE);
    const mask = (word: string, index: number) =>
      this.#fills(words[index] ?? '', word) ? words[index] : word;
    return this.text(recorded, live.split(SPACE).map(mask).join(''));
  }

  /** Whether a live word is a recorded one with a value in place of its placeholder. */
  #fills(recorded: string, live: string): boolean {
    const found = PLACEHOLDER.exec(recorded);
    if (!found) return false;
    const { 0: placeholder, 1: kind, index } = found;
    const [before, after] = [recorded.slice(0, index), recorded.slice(index + placeholder.length)];
    const value = live.slice(before.length, live.length - after.length);
    const shortest = ECHOED.has(kind as PrivateKind) ? SHORTEST_SECRET : 1;
    return (
      live === before + value + after &&
      value.length >= shortest &&
      this.#slot(kind as PrivateKind, placeholder, value)
    );
  }

  #slotsFit(recorded: string, live: string): boolean {
    const [a, b] = [this.#cut(recorded), this.#cut(live)];
    return (
      a.shape === b.shape &&
      a.slots.length === b.slots.length &&
      a.slots.every(({ kind, value }, index) => this.#slot(kind, value, b.slots[index]!.value))
    );
  }

  #cut(text: string) {
    const slots: { kind: SlotKind | PrivateKind; value: string }[] = [];
    const take = (kind: SlotKind | PrivateKind, value: string) => {
      slots.push({ kind, value });
      return `<${kind}>`;
    };
    const rest = this.#values.mapSlots(text, (kind, value) =>
      kind === 'literal' ? value : take(kind, this.#privacy.unmark(value)),
    );
    return { shape: this.#privacy.unmark(rest, take), slots };
  }

  #slot(kind: SlotKind | PrivateKind, recorded: string, live: string): boolean {
    if (recorded === live) return true;
    if (kind === 'path') return this.#path(recorded, live);
    if (kind === 'port') return this.#values.bind(recorded, live, kind);
    if (kind === 'uuid') {
      const serverMade = serverIdsOf(this.#recording);
      return !serverMade.has(recorded) && !serverMade.has(live) && this.#values.bind(recorded, live, kind);
    }
    return !ECHOED.has(kind) || this.#values.bind(recorded, live, 'literal');
  }

  #path(recorded: string, live: string): boolean {
    const expected = this.#values.livePath(recorded);
    if (live === expected || live === fileUrlPath(expected)) return true;
    // A file of the project keeps its name, even where the project lies in a temporary folder.
    const inProject = isTemporary(this.#values.folderOf(recorded)?.[1] ?? '');
    const varies =
      (isTemporary(live) && (isTemporary(recorded) || isTemporary(expected)) && !inProject) ||
      this.#blur(expected) === this.#blur(live);
    return varies && this.#values.bind(recorded, live, 'path');
  }

  #blur(path: string): string {
    return this.#privacy.blur(path).replace(UUID, '<uuid>');
  }
}

function isTemporary(path: string): boolean {
  return TEMPORARY.test(path) || path.startsWith(`${tmpdir()}/`);
}

const serverIds = new WeakMap<Recording, Set<string>>();

/** The UUIDs that a client must echo: those the server said first, and those of its threads and turns. */
function serverIdsOf(recording: Recording): Set<string> {
  let made = serverIds.get(recording);
  if (made) return made;
  serverIds.set(recording, (made = new Set()));
  const byClient = new Set<string>();
  for (const { kind, frame } of recording.processes.flatMap(({ entries }) => entries.filter(isFrameEntry))) {
    for (const id of stringifyJson(frame).match(UUID) ?? []) {
      if (kind === 'client') byClient.add(id);
      else if (!byClient.has(id) || id === threadIdOf(frame) || id === turnIdOf(frame)) made.add(id);
    }
  }
  return made;
}
