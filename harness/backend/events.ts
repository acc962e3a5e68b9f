import type { JsonObject } from '../wire/json.ts';
import type { Action, Gate, Streamed, Usage } from './script.ts';

/** A step, with the id that its item gets. */
export interface NumberedStep {
  step: Action;
  id: string;
  /** The tool call that it makes. */
  call?: JsonObject;
}

/** A stream event of the Responses API, or a place to wait. */
export type Output = { event: JsonObject } | Gate;

const DEFAULT_USAGE: Usage = { input: 100, output: 10 };
const COMPACTION = { type: 'compaction', encrypted_content: 'ZmFrZQ==' };

/** Ends a response and has Codex ask again at once, with the tools that it has by then. */
export const ASK_AGAIN: Action = {
  event: { type: 'response.completed', response: { id: 'resp_again', end_turn: false } },
};

export function isFailure(step: Action): boolean {
  return 'fail' in step || 'http' in step;
}

/** The stream of one response. One that fails just breaks off. */
export function streamOf(steps: NumberedStep[]): Output[] {
  const id = `resp_${steps[0]?.id ?? 'empty'}`;
  const outputs = [{ event: { type: 'response.created', response: { id } } }, ...steps.flatMap(outputsOf)];
  if (steps.some(({ step }) => isFailure(step) || step === ASK_AGAIN)) return outputs;

  const given = steps.flatMap(({ step }) => ('usage' in step ? step.usage : []));
  const { input, output, cached = 0, reasoning = 0 } = given.at(-1) ?? DEFAULT_USAGE;
  const usage = {
    input_tokens: input,
    input_tokens_details: { cached_tokens: cached },
    output_tokens: output,
    output_tokens_details: { reasoning_tokens: reasoning },
    total_tokens: input + output,
  };
  return [...outputs, { event: { type: 'response.completed', response: { id, usage } } }];
}

export function searchIdOf(id: string): string {
  return `ws_${id}`;
}

/** What a step puts on the stream. Codex uses the ids that we choose here as its item ids. */
export function outputsOf({ step, id, call }: NumberedStep): Output[] {
  if (call) return [done(call)];
  if ('say' in step) return message(step.say, step.id ?? `msg_${id}`, step.phase);
  if ('propose' in step) {
    const end = joined(step.propose).endsWith('\n') ? '' : '\n';
    return message(['<proposed_plan>\n', ...[step.propose].flat(), `${end}</proposed_plan>`], `msg_${id}`);
  }
  if ('think' in step) return reasoning(step.think, `rs_${id}`);
  if ('search' in step) {
    const item = { type: 'web_search_call', id: searchIdOf(id) };
    return [
      added({ ...item, status: 'in_progress' }),
      done({ ...item, status: 'completed', action: { type: 'search', query: step.search } }),
    ];
  }
  if ('gate' in step || 'event' in step) return [step];
  if ('item' in step) return [done(step.item)];
  if ('compact' in step) return [done(COMPACTION)];
  if ('fail' in step && step.fail !== 'disconnect') {
    return [{ event: { type: 'response.failed', response: { id: `resp_${id}`, error: step.fail } } }];
  }
  return [];
}

function message(text: Streamed, id: string, phase?: string): Output[] {
  const item = { type: 'message', role: 'assistant', id, phase };
  return [
    added({ ...item, content: [] }),
    ...deltas(text, { type: 'response.output_text.delta', item_id: id }),
    done({ ...item, content: [{ type: 'output_text', text: joined(text) }] }),
  ];
}

function reasoning(summary: Streamed, id: string): Output[] {
  const item = { type: 'reasoning', id, summary: [] };
  // Real accounts often get reasoning with no summary at all.
  if (Array.isArray(summary) && summary.length === 0) return [added(item), done(item)];
  const part = { item_id: id, summary_index: 0 };
  const text = joined(summary);
  return [
    added(item),
    { event: { type: 'response.reasoning_summary_part.added', ...part } },
    ...deltas(summary, { type: 'response.reasoning_summary_text.delta', ...part }),
    { event: { type: 'response.reasoning_summary_text.done', ...part, text } },
    done({ ...item, summary: [{ type: 'summary_text', text }] }),
  ];
}

const added = (item: JsonObject): Output => ({ event: { type: 'response.output_item.added', item } });
const done = (item: JsonObject): Output => ({ event: { type: 'response.output_item.done', item } });

function deltas(text: Streamed, event: JsonObject): Output[] {
  return [text].flat().map((delta) => (typeof delta === 'string' ? { event: { ...event, delta } } : delta));
}

function joined(text: Streamed): string {
  return [text]
    .flat()
    .filter((part) => typeof part === 'string')
    .join('');
}
