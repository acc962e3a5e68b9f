import type { Unchecked } from '../../findings.ts';
import { TURN_STARTERS } from '../../protocol/client-traffic.ts';
import { parseInvocation } from '../../protocol/command-line.ts';
import { threadIdOf, turnIdOf } from '../../protocol/ids.ts';
import { ACTS_ON_TURN, mayResend, PROBES } from '../../protocol/resend.ts';
import type { Account } from '../../backend/account.ts';
import type { RecordedProcess, Recording } from '../../recording/format.ts';
import { messagesOf } from '../../conversation/conversation.ts';
import type { Message } from '../../conversation/model.ts';
import { cut } from '../../report/wording.ts';
import type { Frame } from '../../wire/frame.ts';
import { isObject, stringAt, valueAt } from '../../wire/json.ts';
import { groupBy } from '../../wire/group.ts';
import { safeArguments, safeFrame } from './sanitise.ts';
import { addStubTool, type Props } from './stand-ins.ts';
import { planTurn, type TurnPlan } from './turn.ts';

/** One client frame to send again, with the turn that it starts. */
export interface Action {
  message: Message;
  frame: Frame;
  turn?: TurnPlan & { status: string | undefined };
}

export interface ProcessPlan {
  recorded: RecordedProcess;
  args: string[];
  /** Processes with the same name here share a home. */
  home: string;
  account: Account['type'];
  /** Empty for a probe such as `--version`. */
  actions: Action[];
}

/** The scenario that a recording implies. Its turns run one after the other, whatever they did when recorded. */
export interface Plan {
  processes: ProcessPlan[];
  props: Props;
  /** What it leaves out. */
  skipped: Unchecked[];
}

type Skip = (reason: string, line: number, method?: string) => void;

export function planOf({ path, processes }: Recording): Plan {
  const props: Props = { files: {}, servers: new Map() };
  const skipped: Unchecked[] = [];
  const skip: Skip = (reason, line, method) =>
    skipped.push({ recording: path, line, method, reason, substantial: false });

  const plans = processes.flatMap((recorded): ProcessPlan[] => {
    const { meta, line } = recorded;
    const given = Array.isArray(meta.cmd) ? meta.cmd.slice(1).map(String) : ['app-server'];
    const messages = messagesOf(recorded);
    const common = {
      recorded,
      home: stringAt(meta, 'env_extra', 'CODEX_HOME') ?? '',
      account: accountOf(messages),
    };
    if (PROBES.test(given.join(' '))) return [{ ...common, args: given, actions: [] }];
    if (!parseInvocation(given).serves && !messages.some(({ method }) => method === 'initialize')) {
      skip(`the command \`codex ${cut(given.join(' '), 60)}\` is not run again`, line);
      return [];
    }
    for (const name of Object.keys(isObject(meta.env_extra) ? meta.env_extra : {})) {
      if (name !== 'CODEX_HOME') skip(`the variable ${name} is not passed on`, line);
    }
    const args = safeArguments(given, (what) => skip(`${what} is not passed on`, line));
    if (!args.includes('app-server')) args.push('app-server');
    return [{ ...common, args, actions: actionsOf(recorded, messages, props, skip) }];
  });
  return { processes: plans, props, skipped };
}

function actionsOf({ meta }: RecordedProcess, messages: Message[], props: Props, skip: Skip): Action[] {
  const fromServer = messages.filter(({ entry, kind }) => entry.kind === 'server' && kind !== 'response');
  const byTurn = groupBy(fromServer, ({ entry }) => turnIdOf(entry.frame) ?? '');
  const byThread = groupBy(
    messages.filter(
      ({ entry, kind, method }) =>
        (entry.kind === 'client' && kind === 'request') || method === 'turn/started',
    ),
    ({ entry }) => threadIdOf(entry.frame) ?? '',
  );
  const isolated = meta.format !== undefined && !meta.live && !meta.home;
  const policies = new Map<string | undefined, unknown>();
  const nested = new Set<Message>();
  const actions: Action[] = [];

  for (const message of messages) {
    const { entry, kind, method, response } = message;
    if (entry.kind !== 'client' || kind === 'response' || kind === 'other' || nested.has(message)) continue;
    const note = (reason: string) => skip(reason, entry.line, method);
    const frame = mayResend(entry.frame)
      ? safeFrame(entry.frame, (what) => note(`${what} is not passed on`))
      : undefined;
    if (!frame) note('not sent again: it is not on the list of requests that are safe to repeat');
    else if (kind === 'request' && !response) note('it had no response when it was recorded');
    if (!frame || (kind === 'request' && !response)) continue;

    const result = response?.entry.frame.result;
    const threadId = threadIdOf(frame) ?? (response && threadIdOf(response.entry.frame));
    const policy = valueAt(result, 'approvalPolicy') ?? valueAt(frame, 'params', 'approvalPolicy');
    if (policy) policies.set(threadId, policy);
    if (method === 'mcpServer/tool/call' && result) {
      addStubTool(
        props,
        stringAt(frame, 'params', 'server') ?? '',
        stringAt(frame, 'params', 'tool') ?? '',
        result,
        false,
      );
    }

    const action: Action = {
      message,
      frame: method === 'thread/start' && !isolated ? withHostDefaults(frame, result) : frame,
    };
    actions.push(action);
    if (!TURN_STARTERS.has(method) || !response || result === undefined) continue;

    const later = laterThan(entry.line, byThread.get(threadId ?? '') ?? []);
    const turnId =
      turnIdOf(response.entry.frame) ??
      turnIdOf(later.find(({ method }) => method === 'turn/started')?.entry.frame ?? {});
    const frames = byTurn.get(turnId ?? 'none') ?? [];
    const end = frames.find(({ method }) => method === 'turn/completed');
    const status = stringAt(end?.entry.frame, 'params', 'turn', 'status');
    const start = frames.find(({ method }) => method === 'turn/started');

    const during: Message[] = [];
    for (const other of later) {
      if (end && other.entry.line > end.entry.line) break;
      if (
        other.entry.kind !== 'client' ||
        !ACTS_ON_TURN.has(other.method) ||
        startsOwnTurn(other, turnId, byTurn)
      )
        continue;
      nested.add(other);
      if (wasRace(other, start, status))
        skip('it raced with the start or end of its turn', other.entry.line, other.method);
      else during.push(other);
    }
    const timeline = [...frames, ...during].sort((a, b) => a.entry.line - b.entry.line);
    const untrusted = policies.get(threadId) === 'untrusted';
    action.turn = {
      ...planTurn(timeline, untrusted, props, (what) => note(`${what} cannot be scripted`)),
      status,
    };
  }
  return actions;
}

/** `messages` is sorted by line. */
function laterThan(line: number, messages: Message[]): Message[] {
  return messages.slice(messages.findIndex(({ entry }) => entry.line === line) + 1);
}

function startsOwnTurn(
  { method, response }: Message,
  running: string | undefined,
  byTurn: Map<string, Message[]>,
): boolean {
  const turnId = method === 'turn/start' && response ? turnIdOf(response.entry.frame) : undefined;
  return turnId !== undefined && turnId !== running && byTurn.has(turnId);
}

function wasRace(
  { method, entry, response }: Message,
  start: Message | undefined,
  status: string | undefined,
): boolean {
  const error = stringAt(response?.entry.frame, 'error', 'message');
  if (error !== undefined) return entry.line < (start?.entry.line ?? 0) || error.startsWith('no active turn');
  return method === 'turn/interrupt' && status !== undefined && status !== 'interrupted';
}

function accountOf(messages: Message[]): Account['type'] {
  const ends = messages
    .filter(({ method }) => method === 'turn/completed')
    .map(({ entry }) => valueAt(entry.frame, 'params', 'turn'));
  if (ends.length > 0)
    return /\b401\b/.test(stringAt(ends[0], 'error', 'message') ?? '') ? 'none' : 'chatgpt';
  const read = messages.find(({ method, kind }) => method === 'account/read' && kind === 'response');
  return valueAt(read?.entry.frame, 'result', 'account') === null ? 'none' : 'chatgpt';
}

const SANDBOX_MODES = new Map([
  ['workspaceWrite', 'workspace-write'],
  ['dangerFullAccess', 'danger-full-access'],
]);

/** What the config of somebody's real home decided shows only in the response. */
function withHostDefaults(frame: Frame, result: Frame['result']): Frame {
  const params = isObject(frame.params) ? frame.params : {};
  const policy = stringAt(result, 'approvalPolicy');
  const sandbox = params.permissions
    ? undefined
    : SANDBOX_MODES.get(stringAt(result, 'sandbox', 'type') ?? '');
  const approvalPolicy = params.approvalPolicy ?? (policy === 'on-request' ? undefined : policy);
  return { ...frame, params: { ...params, approvalPolicy, sandbox: params.sandbox ?? sandbox } };
}
