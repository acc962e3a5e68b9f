import type { Message, Thread, Turn } from '../../conversation/model.ts';
import type { Place } from '../../findings.ts';
import { mayResend } from '../../protocol/resend.ts';
import { actsOnTurn, startsTurn } from '../../protocol/roles.ts';
import type { Meta } from '../../recording/format.ts';
import { errorOf, type Frame } from '../../wire/frame.ts';
import { groupBy } from '../../wire/group.ts';
import { stringAt, valueAt } from '../../wire/json.ts';
import { framesOfCommand, withHarmlessCommand } from './client-command.ts';
import type { PlanFixtures } from './fixtures.ts';
import { hasUnknownConfig, withHostDefaults } from './home.ts';
import { safeFrame } from './sanitise.ts';
import { SettingsFilter } from './settings.ts';
import { planTurn, type TurnPlan } from './turn.ts';

/** One client frame to send again, with all that happens before the next one. */
export interface Action {
  message: Message;
  frame: Frame;
  turn?: TurnPlan;
  /** For a command of the client's own, its output and the client's requests about it while it ran. */
  meanwhile?: Message[];
  /** It left a thread, which Codex then closed. */
  closesThread?: boolean;
  /** The server's requests that it led to, each tied to its recorded answer. */
  questions: Message[];
}

export type Skip = (reason: string, place: Place, substantial?: boolean) => void;

export function actionsOf(meta: Meta, messages: Message[], fixtures: PlanFixtures, skip: Skip): Action[] {
  const { timelines, questions, midTurn } = sortByTurn(messages, skip);
  const ofSubAgents = [...timelines.keys()].filter(({ request, thread }) => !request && thread.parent);
  const tasks = groupBy(ofSubAgents, ({ thread }) => thread.id);
  const closed = new Set(messages.filter(({ role }) => role === 'thread-closed').map(({ thread }) => thread));
  const policies = new Map<Thread | undefined, unknown>();
  const handled = new Set(midTurn);
  const actions: Action[] = [];

  for (const message of messages) {
    const { entry, kind, method, role, response, thread, turn } = message;
    if (entry.kind !== 'client' || kind === 'response' || handled.has(message)) continue;
    const drop = (reason: string, substantial = startsTurn(role)) =>
      skip(reason, { line: entry.line, method }, substantial);
    const settings = new SettingsFilter(fixtures.providers, (what) =>
      drop(`${what} is not passed on`, false),
    );
    if (!mayResend(entry.frame))
      drop(
        'not sent again: it is not on the list of requests that are safe to repeat',
        turn?.request === message,
      );
    else if (kind === 'request' && !response) drop('it had no response when it was recorded');
    const frame =
      mayResend(entry.frame) && (kind !== 'request' || response) && safeFrame(entry.frame, settings);
    if (!frame) continue;

    const result = response?.entry.frame.result;
    const policy = valueAt(result, 'approvalPolicy') ?? valueAt(frame, 'params', 'approvalPolicy');
    if (policy) policies.set(thread, policy);
    const action: Action = { message, frame, questions: questions.get(message) ?? [] };
    actions.push(action);

    if (role === 'opens-thread' && hasUnknownConfig(meta)) action.frame = withHostDefaults(frame, result);
    else if (role === 'leaves-thread') action.closesThread = closed.has(thread);
    else if (role === 'calls-mcp-tool' && result) {
      fixtures.addStubTool(
        stringAt(frame, 'params', 'server') ?? '',
        stringAt(frame, 'params', 'tool') ?? '',
        result,
        false,
      );
    } else if (role === 'runs-command') {
      action.meanwhile = framesOfCommand(message, messages);
      action.frame = withHarmlessCommand(message, action.meanwhile, fixtures);
      for (const other of action.meanwhile) handled.add(other);
    } else if (startsTurn(role) && turn && result !== undefined) {
      const untrusted = policies.get(thread) === 'untrusted';
      action.turn = planTurn(turn, {
        timelines,
        tasks,
        script: valueAt(meta, 'setup', 'script'),
        fixtures,
        untrusted,
        drop,
      });
    }
  }
  const unprompted = [...timelines.keys()].filter(
    ({ request, started, thread }) => started && !request && !thread.parent,
  );
  for (const { started } of unprompted) {
    skip('no request that can be sent again starts this turn', { line: started?.entry.line }, true);
  }
  return actions;
}

/** Sorts the server's frames, and the client's requests that act on a running turn, under their turns. */
function sortByTurn(messages: Message[], skip: Skip) {
  const timelines = new Map<Turn, Message[]>();
  /** By the client's request that led to them. */
  const questions = new Map<Message, Message[]>();
  const midTurn: Message[] = [];
  const running = new Map<Thread, Turn>();
  const append = <Key>(lists: Map<Key, Message[]>, key: Key, message: Message) =>
    lists
      .set(key, lists.get(key) ?? [])
      .get(key)!
      .push(message);
  let lastRequest: Message | undefined;

  for (const message of messages) {
    const { entry, kind, role, thread, turn, method } = message;
    if (kind === 'response') continue;
    if (entry.kind === 'server') {
      // A request for new tokens names no turn, although a turn waits for the answer.
      const owner = turn ?? (kind === 'request' ? [...running.values()].at(-1) : undefined);
      const cause = (owner && requestBehind(owner, running)) ?? lastRequest;
      if (owner) append(timelines, owner, message);
      if (kind === 'request' && cause) append(questions, cause, message);
      if (role === 'turn-completed' && thread) running.delete(thread);
      continue;
    }
    const current = thread && running.get(thread);
    const startsOwnTurn = turn?.request === message && (turn.started !== undefined || !current);
    if (startsOwnTurn) running.set(turn.thread, turn);
    if (!current || startsOwnTurn || !actsOnTurn(role)) lastRequest = message;
    else {
      midTurn.push(message);
      if (wasRace(message, current))
        skip('it raced with the start or end of its turn', { line: entry.line, method });
      else append(timelines, current, message);
    }
  }
  return { timelines, questions, midTurn };
}

/** The client's request that started a turn, or the turn whose sub-agent has it. */
function requestBehind({ request, thread }: Turn, running: Map<Thread, Turn>): Message | undefined {
  const above = thread.parent && (running.get(thread.parent) ?? thread.parentItem?.turn);
  return request ?? (above && requestBehind(above, running));
}

function wasRace({ role, entry, response }: Message, { started, status }: Turn): boolean {
  const error = response && errorOf(response.entry.frame);
  // Codex gives these refusals no code of their own.
  if (error !== undefined)
    return entry.line < (started?.entry.line ?? 0) || error.startsWith('no active turn');
  return !response || (role === 'interrupts-turn' && status !== undefined && status !== 'interrupted');
}
