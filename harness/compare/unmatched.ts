import type { Message } from '../conversation/model.ts';
import { itemIdOf } from '../protocol/ids.ts';
import { stringAt } from '../wire/json.ts';
import type { Aligned } from './align.ts';
import { labelOf } from './lanes.ts';
import type { CompareRule } from './rules.ts';

export interface LaneSummary {
  /** How many frames of each kind the two sides have. */
  before: Map<string, number>;
  after: Map<string, number>;
  /** The items that start on both sides, by their old id. */
  started: Set<string | undefined>;
}

export interface Classification {
  rule: CompareRule;
  message: string;
  /** What it is about, if the message has details that may differ from place to place. */
  subject?: string;
}

export function summariseLane(pairs: Aligned<Message>[]): LaneSummary {
  const summary: LaneSummary = { before: new Map(), after: new Map(), started: new Set() };
  for (const pair of pairs) {
    for (const side of ['before', 'after'] as const) {
      const label = pair[side] && labelOf(pair[side]);
      if (label) summary[side].set(label, (summary[side].get(label) ?? 0) + 1);
    }
    if (pair.after && pair.before?.role === 'item-started')
      summary.started.add(itemIdOf(pair.before.entry.frame));
  }
  return summary;
}

/** Gives a server frame that only one side has its rule and its sentence. */
export function classifyUnmatched({ before, after }: Aligned<Message>, lane: LaneSummary): Classification {
  const message = (before ?? after) as Message;
  const { frame } = message.entry;
  const { kind, role } = message;
  const label = labelOf(message);
  if (kind === 'request') {
    if (before) return { rule: 'server-request-removed', message: `Codex no longer asks ${label}` };
    const command = stringAt(frame, 'params', 'commandActions', 0, 'command');
    const about = command && command.length <= 80 ? ` for \`${command}\`` : '';
    return { rule: 'server-request-added', message: `Codex now asks ${label}${about}` };
  }
  if (before && role === 'item-completed' && lane.started.has(itemIdOf(frame))) {
    const type = stringAt(frame, 'params', 'item', 'type');
    return { rule: 'item-never-completes', message: `an item of type ${type} starts but never completes` };
  }
  const [was = 0, is = 0] = [lane.before.get(label), lane.after.get(label)];
  // A resolved request is only counted, because the request itself has a finding of its own.
  if (role === 'request-resolved' || (was > 0 && is > 0)) {
    const subject = `${label} comes ${before ? 'less' : 'more'} often`;
    return { rule: 'count-changed', subject, message: `${subject} (${was} → ${is})` };
  }
  if (before) return { rule: 'frame-removed', message: `${label} no longer comes` };
  if (role !== 'turn-error') return { rule: 'frame-added', message: `${label} is new here` };
  const text = stringAt(frame, 'params', 'error', 'message');
  return { rule: 'error-added', message: `Codex now reports an error${text ? `: ${text}` : ''}` };
}
