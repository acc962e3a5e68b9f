import { PIXEL, type PlanStep, type Step } from '../../backend/script.ts';
import type { Message } from '../../conversation/model.ts';
import { arrayAt, isObject, stringAt, valueAt, type Json, type JsonObject } from '../../wire/json.ts';
import { agentSteps } from './agent-steps.ts';
import type { PlanFixtures } from './fixtures.ts';
import { harmlessLine, safeLine, type Behaviour } from './harmless-command.ts';
import { TOOL_PREFIX } from './sanitise.ts';

// Here a recorded item becomes the script step that makes Codex send one like it. A step may take texts from
// the recording, but never a command, a patch or a path.

export interface StepContext {
  /** The item's `item/started`, or the frame itself if it starts no item. */
  message: Message;
  /** All the server's frames about that item, in order. */
  frames: Message[];
  /** All the frames of its turn, in order. */
  turnFrames: Message[];
  fixtures: PlanFixtures;
  /** The client was asked to approve it. */
  asked: boolean;
  /** The policy asks about whatever is not known to be safe, so nothing need leave the sandbox. */
  untrusted: boolean;
  /** It was interrupted, so it must still be running when that happens. */
  endless: boolean;
  /** The steps behind the next turn of a sub-agent's thread. Each turn is given once. */
  nextTaskOf: (threadId: string) => Step[];
}

/** `[]` means that no step is needed, and `undefined` that the item cannot be repeated. */
type ToSteps = (value: JsonObject, context: StepContext) => Step | Step[] | undefined;

/** By the type of the item, which is given as it was when it completed. Messages are in turn.ts. */
export const ITEM_STEPS: Record<string, ToSteps> = {
  userMessage: () => [],
  contextCompaction: () => [],
  enteredReviewMode: () => [],
  exitedReviewMode: () => [],
  reasoning: (item) => ({ think: arrayAt(item, 'summary').filter((part) => typeof part === 'string') }),
  commandExecution: command,
  fileChange: patch,
  dynamicToolCall(item) {
    const namespace = stringAt(item, 'namespace');
    return {
      tool: TOOL_PREFIX + (stringAt(item, 'tool') ?? ''),
      namespace: namespace && TOOL_PREFIX + namespace,
      arguments: objectAt(item, 'arguments'),
    };
  },
  mcpToolCall(item, { asked, fixtures }) {
    const server = stringAt(item, 'server') ?? '';
    // A real tool may be asked about in one call and not in the next, and a stub is one or the other.
    const tool = `${stringAt(item, 'tool') ?? ''}${asked ? '_asking' : ''}`;
    fixtures.addStubTool(server, tool, valueAt(item, 'result'), asked);
    return { mcp: { server, tool, arguments: objectAt(item, 'arguments') } };
  },
  webSearch: (item) => ({ search: stringAt(item, 'query') ?? '' }),
  plan: (item) => ({ propose: stringAt(item, 'text') ?? '' }),
  imageView: (_item, { fixtures }) => ({ viewImage: fixtures.addFile(Buffer.from(PIXEL, 'base64'), 'png') }),
  imageGeneration: (item) => ({ generateImage: stringAt(item, 'revisedPrompt') || 'The recorded image' }),
  subAgentActivity: agentSteps,
  collabAgentToolCall: agentSteps,
};

/** By the method of a frame that starts no item. It is given the frame's params. */
export const FRAME_STEPS: Record<string, ToSteps> = {
  'turn/plan/updated'(params) {
    const plan = arrayAt(params, 'plan').map((step) => ({
      step: stringAt(step, 'step') ?? '',
      status: stringAt(step, 'status')?.replace('inProgress', 'in_progress'),
    }));
    return { plan: plan as PlanStep[], explanation: stringAt(params, 'explanation') };
  },
  'item/tool/requestUserInput': ({ questions }) => ({ tool: 'request_user_input', arguments: { questions } }),
  'item/permissions/requestApproval'({ reason, permissions }) {
    const inWorkspace = (access: string) => arrayAt(permissions, 'fileSystem', access).map(() => 'given');
    const network = valueAt(permissions, 'network') ?? undefined;
    const file_system = valueAt(permissions, 'fileSystem')
      ? { read: inWorkspace('read'), write: inWorkspace('write') }
      : undefined;
    return { tool: 'request_permissions', arguments: { reason, permissions: { network, file_system } } };
  },
  'account/chatgptAuthTokens/refresh': () => ({ http: { status: 401 } }),
  // Codex waits longer before each further retry, so one a turn is repeated. A turn that fails brings its own.
  error({ willRetry }, { message, turnFrames }) {
    const isFirst = message === turnFrames.find(({ role }) => role === 'turn-error');
    return willRetry && isFirst && message.turn?.status === 'completed' ? { fail: 'disconnect' } : [];
  },
  // This frame comes after the tool call that ends a response, so only a turn's last one is in the right place.
  'thread/tokenUsage/updated'(params, { message, turnFrames }) {
    const isLast = message === turnFrames.findLast(({ role }) => role === 'token-usage');
    if (!isLast || message.turn?.status !== 'completed') return [];
    const tokens = (kind: string) => Number(valueAt(params, 'tokenUsage', 'last', `${kind}Tokens`)) || 0;
    return {
      usage: {
        input: tokens('input'),
        cached: tokens('cachedInput'),
        output: tokens('output'),
        reasoning: tokens('reasoningOutput'),
      },
    };
  },
};

/** The step that fails a turn in this way. A 401 needs none if it comes from being logged out. */
export function stepForError(error: Json | undefined): Step {
  const message = stringAt(error, 'message') ?? '';
  const info = valueAt(error, 'codexErrorInfo');
  if (info === 'contextWindowExceeded') return { fail: { code: 'context_length_exceeded', message } };
  if (info === 'usageLimitExceeded')
    return { http: { status: 429, body: { error: { type: 'usage_limit_reached' } } } };
  if (message.startsWith('stream disconnected')) return { fail: 'disconnect' };
  const status =
    info === 'internalServerError' ? 500 : Number(/status:? ([45]\d\d)/.exec(message)?.[1] ?? 400);
  return { http: { status } };
}

/** Codex streams only what a command prints once it has run for a while. */
const STREAMED_AFTER_MS = 600;

/** Codex answers the model as soon as the command ends. */
const LONGEST_TYPING_WAIT_MS = 15_000;

function command(
  item: JsonObject,
  { asked, untrusted, endless, frames, fixtures }: StepContext,
): Step | Step[] {
  const streamed = frames
    .filter(({ role }) => role === 'command-output')
    .map(({ entry }) => stringAt(entry.frame, 'params', 'delta'));
  const output = stringAt(item, 'aggregatedOutput') ?? streamed.join('');
  const exitCode = typeof item.exitCode === 'number' && item.exitCode !== 0 ? 1 : 0;
  const escalate = asked && !untrusted ? 'The recorded command asked too.' : undefined;
  const mustBeSafe = untrusted && !asked;
  if (frames.some(({ role }) => role === 'command-input') && !endless && !mustBeSafe) {
    // It prints nothing, since that would race with the terminal's echo of the one line that ends it.
    const run = harmlessLine({ stdout: Buffer.alloc(0), waitsFor: 1, exitCode }, fixtures);
    return [
      { run, escalate, tty: true },
      { stdin: '\n', waitMs: LONGEST_TYPING_WAIT_MS },
    ];
  }
  const isSlow = streamed.length > 0 && !endless && !mustBeSafe && !fixtures.hasSlowCommand;
  fixtures.hasSlowCommand ||= isSlow;
  if (!endless && !isSlow && !(untrusted && asked))
    return { run: safeLine(output, exitCode !== 0, fixtures), escalate };

  const delayMs = isSlow ? STREAMED_AFTER_MS : 0;
  const behaviour: Behaviour = {
    stdout: Buffer.from(output),
    delayMs,
    exitCode,
    waitsFor: endless ? 'stop' : undefined,
  };
  return { run: harmlessLine(behaviour, fixtures), escalate };
}

function patch(item: JsonObject, { asked, untrusted, fixtures }: StepContext): Step {
  const hunks = arrayAt(item, 'changes').map((change) => {
    const kind = stringAt(change, 'kind', 'type');
    const file = fixtures.addFile('old\n');
    if (kind === 'delete') return `*** Delete File: ${file}`;
    return kind === 'update' ? `*** Update File: ${file}\n@@\n-old\n+new` : `*** Add File: ${file}.new\n+new`;
  });
  // Beside the workspace is still inside the stage, and enough to be asked about.
  if (asked && !untrusted) hunks.push(`*** Add File: ../${fixtures.addFile('')}\n+new`);
  return { patch: `*** Begin Patch\n${hunks.join('\n')}\n*** End Patch\n` };
}

export function objectAt(value: Json | undefined, key: string): JsonObject {
  const found = valueAt(value, key);
  return isObject(found) ? found : {};
}
