import type { MatchConfig } from '../../config/config.ts';
import { conversationOf } from '../../conversation/conversation.ts';
import { continuesStream } from '../../protocol/deltas.ts';
import { isClientMade, type Note, type RecordedProcess } from '../../recording/format.ts';
import type { Frame } from '../../wire/frame.ts';
import { FrameIndex } from './frame-index.ts';
import type { ClientNode, Run, ServerNode } from './graph.ts';
import type { Opening } from './lane.ts';
import { Planner } from './planner.ts';
import { PresenceRules } from './presence.ts';

/** A recorded process as a graph of causes. It never changes, so all players of the process share it. */
export interface Plan {
  /** In file order. */
  readonly nodes: readonly (ClientNode | ServerNode)[];
  /** The number of nodes, joins included. */
  readonly size: number;
  /** The server's nodes that need nothing. */
  readonly roots: readonly ServerNode[];
  /** In file order. */
  readonly required: readonly ClientNode[];
  /** By the id of the thread. */
  readonly openings: ReadonlyMap<string, Opening>;
  /** The note that says how the process ended, if the server chose that itself. */
  readonly end: ServerNode | undefined;
  readonly frames: FrameIndex;
  readonly rules: PresenceRules;
}

/** The signals with which a scenario, or another tool's recorder, stops a server that it is done with. */
const STOP_SIGNALS = new Set(['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGKILL']);

const plans = new WeakMap<RecordedProcess, { match: MatchConfig; plan: Plan }>();

/** The plan of a process, which is built on first use. */
export function planOf(process: RecordedProcess, match: MatchConfig): Plan {
  let cached = plans.get(process);
  if (cached?.match !== match) plans.set(process, (cached = { match, plan: buildPlan(process, match) }));
  return cached.plan;
}

function buildPlan(process: RecordedProcess, match: MatchConfig): Plan {
  const runs = runsOf(process);
  const conversation = conversationOf({ entries: runs.map(([first]) => first) });
  const { messages } = conversation;
  const rules = new PresenceRules(conversation, match, process);
  const planner = new Planner(rules);
  const mayBeStopped = !isClientMade(process) && messages.some(({ entry }) => entry.kind === 'client');
  let next = 0;
  let time = 0;
  for (const run of runs) {
    const [entry] = run;
    const gap = Math.max(0, (entry.t ?? time) - time);
    time = run.at(-1)!.t ?? time;
    if (entry.kind === 'note') planner.addNote(entry, gap, isOwnEnd(entry.note, mayBeStopped));
    else if (entry === messages[next]?.entry) planner.addMessage(messages[next++]!, run, gap);
  }
  const { nodes, size } = planner.graph;
  const sent = nodes.filter((node) => node.kind === 'client');
  return {
    nodes,
    size,
    roots: nodes.filter((node): node is ServerNode => node.kind === 'server' && node.needs.length === 0),
    required: sent.filter(({ presence }) => presence.isRequired),
    openings: planner.openings,
    end: planner.end,
    frames: new FrameIndex(sent),
    rules,
  };
}

/** Whether a note tells of an end that the recorder did not bring about. */
function isOwnEnd({ exit, signal }: Note, mayBeStopped: boolean): boolean {
  if (signal !== undefined) return !(mayBeStopped && STOP_SIGNALS.has(signal));
  return typeof exit === 'number' && exit !== 0;
}

/** Each line on its own, except that a stream of deltas is planned once, however long it is. */
function runsOf({ entries }: RecordedProcess): Run[] {
  const runs: Run[] = [];
  let run: Run | undefined;
  let first: Frame | undefined;
  for (const entry of entries) {
    if (run && first && entry.kind === 'server' && continuesStream(first, entry.frame)) {
      run.push(entry);
    } else {
      runs.push((run = [entry]));
      first = entry.kind === 'server' && entry.frame.id === undefined ? entry.frame : undefined;
    }
  }
  return runs;
}
