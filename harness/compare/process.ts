import { messagesOf } from '../conversation/conversation.ts';
import type { Item, Message, Thread } from '../conversation/model.ts';
import type { RecordedProcess } from '../recording/format.ts';
import { Bindings } from '../wire/bindings.ts';
import { formatPath } from '../wire/path.ts';
import { align, type Aligned } from './align.ts';
import { asModelDefault, foldRetiredModels, withoutDiverted, type Located } from './causes.ts';
import { alignExchanges, startsExchange } from './exchanges.ts';
import { FieldComparer, requestKey } from './fields.ts';
import { labelOf, signatureOf, toLanes } from './lanes.ts';
import { fingerprint } from './normalise.ts';
import { compareNotes } from './notes.ts';
import { OneSided } from './one-sided.ts';
import { orderChanges } from './order.ts';
import { answeredLate, compareOutcomes, strayResponses } from './responses.ts';
import { drift, type Drift } from './rules.ts';
import { compareStreams, outputStreams } from './streams.ts';
import { classifyUnmatched, summariseLane, type LaneSummary, type Classification } from './unmatched.ts';

/** What carries over from one pair of processes to the next. */
export class SharedState {
  readonly ids = new Bindings();
  /** The threads that only one side has opened. */
  readonly oneSidedThreads = { before: new Set<string>(), after: new Set<string>() };
  /** Whether a request has been refused. A client that then sends something else is only reacting to it. */
  hasRefusal = false;
  readonly wasAskedFor: (value: string) => boolean;

  constructor(wasAskedFor: (value: string) => boolean) {
    this.wasAskedFor = wasAskedFor;
  }
}

interface Side {
  messages: Message[];
  oneSided: OneSided;
  late: Set<Message>;
  streams: Map<Item, Message[]>;
}

const ANNOUNCEMENTS = new Set(['frame-removed', 'frame-added', 'count-changed']);

/** Compares two runs of one conversation. Lines are those of `before`. */
export function compareProcesses(
  before: RecordedProcess,
  after: RecordedProcess,
  shared: SharedState,
): Drift[] {
  const comparison = new ProcessComparison(before, after, shared);
  return [...comparison.run(), ...compareNotes(before, after, comparison.fields)];
}

class ProcessComparison {
  readonly fields: FieldComparer;
  readonly #shared: SharedState;
  readonly #old: Side;
  readonly #fresh: Side;
  readonly #firstLine: number;
  readonly #found: Located[] = [];
  /** Where something that only `after` has would stand in `before`. */
  readonly #lines = new Map<Message, number>();

  constructor(before: RecordedProcess, after: RecordedProcess, shared: SharedState) {
    this.#shared = shared;
    this.fields = new FieldComparer(shared.ids);
    this.#old = sideOf(before, shared.oneSidedThreads.before);
    this.#fresh = sideOf(after, shared.oneSidedThreads.after);
    this.#firstLine = before.line;
  }

  run(): Drift[] {
    // Responses introduce the ids of threads, which then tell which lanes belong together.
    this.#compareExchanges();
    this.#compareStrayResponses();

    const { ids } = this.#shared;
    const lanesOf = ({ messages, oneSided }: Side, bound: (id: string) => string | undefined) =>
      toLanes(oneSided.remove(messages), threadNames(bound));
    const old = lanesOf(this.#old, (id) => (ids.rightOf(id) === undefined ? undefined : id));
    const fresh = lanesOf(this.#fresh, (id) => ids.leftOf(id));
    for (const name of new Set([...old.byName.keys(), ...fresh.byName.keys()])) {
      this.#compareLane(old.byName.get(name)?.messages ?? [], fresh.byName.get(name)?.messages ?? []);
    }

    const effects = [this.#old, this.#fresh].map(({ messages, oneSided }) => oneSided.effectsIn(messages));
    const isEffect = ({ drift: { rule }, at }: Located) =>
      effects.some(({ announced, altered }) =>
        rule === 'value-changed' ? altered.has(at) : ANNOUNCEMENTS.has(rule) && announced.has(at),
      );
    for (const found of this.#found) found.lane = old.laneOf.get(found.at) ?? fresh.laneOf.get(found.at);
    return withoutDiverted(foldRetiredModels(this.#found.filter((found) => !isEffect(found)))).map(
      ({ drift }) => drift,
    );
  }

  #compareExchanges(): void {
    const [old, fresh] = [this.#old, this.#fresh];
    const pairs = alignExchanges(old.messages, fresh.messages);
    this.#place(pairs, fresh.messages.filter(startsExchange), this.#firstLine);
    for (const pair of pairs) {
      const { before, after } = pair;
      const isCovered = (before && old.oneSided.covers(before)) || (after && fresh.oneSided.covers(after));
      if (!isCovered && !this.#shared.hasRefusal) this.#compareClientFrames(pair);
      if (isCovered || !before || !after || !this.#compareResponses(before, after)) {
        if (before) old.oneSided.add(before);
        if (after) fresh.oneSided.add(after);
      }
    }
  }

  #compareClientFrames(pair: Aligned<Message>): void {
    const { before, after, moved } = pair;
    const label = labelOf((before ?? after) as Message);
    const report = (message: string, fields?: Partial<Drift>) =>
      this.#report({ rule: 'client-changed', message }, pair, fields);
    if (!before || !after) return report(`the client ${before ? 'no longer' : 'now also'} sends ${label}`);
    if (moved) report(`the client sends ${label} at another point`);
    const changes = this.fields
      .differences(before.entry.frame, after.entry.frame)
      .map((difference) => ({ ...difference, path: formatPath(difference.path) }));
    if (changes.length > 0)
      report(`the client sends something else in ${label}`, { changes, path: changes[0]?.path });
  }

  /** Returns whether both requests had the same outcome. */
  #compareResponses(request: Message, freshRequest: Message): boolean {
    const [before, after] = [request.response, freshRequest.response];
    const classified = compareOutcomes(request, freshRequest);
    if (classified) {
      this.#report(classified, { before: before ?? request, after });
      this.#shared.hasRefusal ||= classified.rule === 'request-refused';
      return false;
    }
    if (!before || !after) return true;
    this.#compareFields(before, after);
    if (
      this.#fresh.late.has(freshRequest) &&
      !this.#old.late.has(request) &&
      after.entry.frame.error === undefined
    ) {
      const message = `the response to ${request.method} now comes after its turn has ended`;
      this.#report({ rule: 'response-late', message }, { before, after });
    }
    return true;
  }

  #compareStrayResponses(): void {
    const pairs = align(
      strayResponses(this.#old.messages),
      strayResponses(this.#fresh.messages),
      ({ method }) => method ?? '',
    );
    for (const { before, after } of pairs) {
      const pair = { before: before?.response, after: after?.response };
      const { method } = (before ?? after)!;
      const what = method === undefined ? 'a response to no request' : `a second response to ${method}`;
      if (before && after) this.#compareFields(before.response, after.response);
      else if (before)
        this.#report({ rule: 'count-changed', message: `${what} no longer comes` }, pair, { method });
      else this.#report({ rule: 'response-repeated', message: `Codex now sends ${what}` }, pair, { method });
    }
  }

  #compareLane(old: Message[], fresh: Message[]): void {
    const pairs = align(old, fresh, signatureOf, labelOf);
    this.#place(pairs, fresh, old[0]?.entry.line ?? this.#firstLine);
    for (const [pair, found] of orderChanges(pairs, fresh)) this.#add(found, pair);
    let summary: LaneSummary | undefined;
    for (const pair of pairs) {
      const { before, after } = pair;
      const { entry, kind, request } = (before ?? after) as Message;
      if (entry.kind === 'client') this.#compareClientFrames(pair);
      // A response was compared with its request. Here only its place counts.
      else if (request) continue;
      else if (!before || !after)
        this.#report(classifyUnmatched(pair, (summary ??= summariseLane(pairs))), pair);
      else {
        if (kind === 'request')
          this.#shared.ids.bind(requestKey(entry.frame.id), requestKey(after.entry.frame.id));
        this.#compareFields(before, after);
        if (before.role === 'item-started' && before.item && after.item)
          this.#compareStreams(before.item, after.item);
      }
    }
  }

  #compareStreams(item: Item, freshItem: Item): void {
    const [old = [], fresh = []] = [this.#old.streams.get(item), this.#fresh.streams.get(freshItem)];
    for (const found of compareStreams(old, fresh, this.fields))
      this.#add(found, { before: old[0], after: fresh[0] });
  }

  #compareFields(before: Message, after: Message): void {
    for (const found of this.fields.compare(before.method, before.entry.frame, after.entry.frame)) {
      this.#add(asModelDefault(found, this.#shared.wasAskedFor), { before, after });
    }
  }

  /** Gives each frame that only `after` has the line of the last one before it that both have. */
  #place(pairs: Aligned<Message>[], fresh: Message[], firstLine: number): void {
    if (pairs.at(-1)?.before) return;
    const partners = new Map(pairs.map(({ before, after }) => [after, before]));
    let line = firstLine;
    for (const message of fresh) {
      const partner = partners.get(message);
      line = partner?.response?.entry.line ?? partner?.entry.line ?? line;
      this.#lines.set(message, line);
    }
  }

  #report(
    { rule, message, subject = fingerprint(message) }: Classification,
    pair: Aligned<Message>,
    fields?: Partial<Drift>,
  ): void {
    this.#add(
      drift(rule, subject, { message, method: (pair.before ?? pair.after)?.method, ...fields }),
      pair,
    );
  }

  #add(found: Drift, { before, after }: Aligned<Message>): void {
    const at = (before ?? after) as Message;
    const line = before ? before.entry.line : (this.#lines.get(at) ?? this.#firstLine);
    const frames = { before: before?.entry.frame, after: after?.entry.frame };
    this.#found.push({ drift: { frames, ...found, line }, at });
  }
}

function sideOf(process: RecordedProcess, oneSidedThreads: Set<string>): Side {
  const messages = messagesOf(process);
  return {
    messages,
    oneSided: new OneSided(oneSidedThreads),
    late: answeredLate(messages),
    streams: outputStreams(messages),
  };
}

/** Names a thread by its bound id. One that no response has introduced is numbered in order of appearance. */
function threadNames(bound: (id: string) => string | undefined): (thread: Thread) => string {
  const unbound = new Map<string, string>();
  return ({ id }) =>
    bound(id) ?? unbound.get(id) ?? (unbound.set(id, `thread ${unbound.size}`).get(id) as string);
}
