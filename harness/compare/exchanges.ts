import type { Message, Thread } from '../conversation/model.ts';
import { valueAt } from '../wire/json.ts';
import { align, type Aligned } from './align.ts';
import { fingerprint } from './normalise.ts';

interface Exchange {
  message: Message;
  /** What it asks, and how its thread was opened. */
  request: string;
  /** Its thread's first prompt tells apart threads that were opened alike. */
  thread: { opening: string; prompt: string };
  /** Another request was in flight, so its place among them is chance. */
  concurrent: boolean;
}

export function startsExchange({ entry, kind }: Message): boolean {
  return entry.kind === 'client' && kind !== 'response';
}

/** Pairs the client's requests and notifications of two runs. */
export function alignExchanges(old: Message[], fresh: Message[]): Aligned<Message>[] {
  return align(
    exchangesOf(old),
    exchangesOf(fresh),
    ({ request, thread }) => request + thread.prompt,
    ({ request }) => request,
    ({ message }) => message.method,
  ).map(({ before, after, moved }) => ({
    before: before?.message,
    after: after?.message,
    moved: moved && !before?.concurrent && !after?.concurrent,
  }));
}

function exchangesOf(messages: Message[]): Exchange[] {
  const threads = new Map<Thread, Exchange['thread']>();
  const inFlight = new Map<Message, Exchange>();
  const exchanges: Exchange[] = [];

  for (const message of messages) {
    if (message.request) inFlight.delete(message.request);
    if (!startsExchange(message)) continue;
    const { entry, method, role, response } = message;
    const asked = method + fingerprint(entry.frame.params);
    // A fork goes by its source, which it has even where it is refused.
    const owner = message.named ?? message.opened;
    const thread = (owner && threads.get(owner)) ?? { opening: owner ? asked : '', prompt: '' };
    if (owner) threads.set(owner, thread);
    if (role === 'sends-prompt') thread.prompt ||= fingerprint(valueAt(entry.frame, 'params', 'input'));

    const exchange = { message, request: asked + thread.opening, thread, concurrent: inFlight.size > 0 };
    // Of several in flight, all but the oldest are marked already.
    const [oldest] = inFlight.values();
    if (oldest) oldest.concurrent = true;
    if (response) inFlight.set(message, exchange);
    exchanges.push(exchange);
  }
  return exchanges;
}
