import type { PlanStep, Step } from '../../backend/script.ts';
import type { Files } from '../../record/home.ts';
import type { Message } from '../../conversation/model.ts';
import type { McpTool } from '../../scenario/mcp/fixture.ts';
import { arrayAt, isObject, stringAt, valueAt, type Json, type JsonObject } from '../../wire/json.ts';
import { TOOL_PREFIX } from './sanitise.ts';

/** What must be in place for the steps to work. */
export interface Props {
  /** In the workspace. */
  files: Files;
  /** Stub MCP servers, with their tools. */
  servers: Map<string, Record<string, McpTool>>;
}

/** How an item met the approval policy. */
export interface Circumstances {
  asked: boolean;
  /** The policy asks about whatever is not known to be safe, so nothing need leave the sandbox. */
  untrusted: boolean;
  /** It was interrupted, so it must still be running when that happens. */
  endless: boolean;
}

/** The step that makes Codex send an item like this one, and does no harm. */
export function stepForItem(item: JsonObject, how: Circumstances, props: Props): Step | undefined {
  const name = stringAt(item, 'tool') ?? '';
  switch (item.type) {
    case 'reasoning':
      return { think: arrayAt(item, 'summary').filter((part) => typeof part === 'string') };
    case 'commandExecution':
      return command(item, how, props);
    case 'fileChange':
      return patch(item, how, props);
    case 'dynamicToolCall': {
      const namespace = stringAt(item, 'namespace');
      return {
        tool: TOOL_PREFIX + name,
        namespace: namespace && TOOL_PREFIX + namespace,
        arguments: objectAt(item, 'arguments'),
      };
    }
    case 'mcpToolCall': {
      const server = stringAt(item, 'server') ?? '';
      // A real tool may be asked about in one call and not in the next, and a stub is one or the other.
      const tool = how.asked ? `${name}_asking` : name;
      addStubTool(props, server, tool, valueAt(item, 'result'), how.asked);
      return { mcp: { server, tool, arguments: objectAt(item, 'arguments') } };
    }
    case 'webSearch':
      return {
        item: {
          type: 'web_search_call',
          id: 'ws_1',
          status: 'completed',
          action: { type: 'search', query: item.query },
        },
      };
    default:
      return undefined;
  }
}

/** The step behind a frame that belongs to no item. */
export function stepForFrame({ method, entry }: Message): Step | undefined {
  const params = objectAt(entry.frame, 'params');
  switch (method) {
    case 'turn/plan/updated': {
      const plan = arrayAt(params, 'plan').map((step) => ({
        step: stringAt(step, 'step') ?? '',
        status: stringAt(step, 'status')?.replace('inProgress', 'in_progress'),
      }));
      return { plan: plan as PlanStep[], explanation: stringAt(params, 'explanation') };
    }
    case 'item/tool/requestUserInput':
      return { tool: 'request_user_input', arguments: { questions: params.questions } };
    case 'item/permissions/requestApproval':
      return {
        tool: 'request_permissions',
        arguments: { reason: params.reason, permissions: { network: { enabled: true } } },
      };
    default:
      return undefined;
  }
}

/** The step that fails a turn in this way. A 401 needs none: it comes from being logged out. */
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

export function addStubTool(
  props: Props,
  server: string,
  tool: string,
  result: Json | undefined,
  asked: boolean,
): void {
  const content = arrayAt(result, 'content');
  const structuredContent = valueAt(result, 'structuredContent') ?? undefined;
  const stub: McpTool = {
    annotations: { readOnlyHint: !asked },
    run: () => ({ content, structuredContent }),
  };
  props.servers.set(server, { ...props.servers.get(server), [tool]: stub });
}

/** `cat` is on Codex's list of safe commands, and `awk` is not. */
function command(item: JsonObject, { asked, untrusted, endless }: Circumstances, props: Props): Step {
  const file = addFile(props, stringAt(item, 'aggregatedOutput') ?? '');
  const failing = typeof item.exitCode === 'number' && item.exitCode !== 0;
  const program = endless ? 'tail -f' : asked ? 'awk 1' : 'cat';
  return {
    run: `${program} ${file}${failing && !endless ? ' missing' : ''}${endless && asked ? ' | awk 1' : ''}`,
    escalate: asked && !untrusted ? 'The recorded command asked too.' : undefined,
  };
}

function patch(item: JsonObject, { asked, untrusted }: Circumstances, props: Props): Step {
  const hunks = arrayAt(item, 'changes').map((change) => {
    const kind = stringAt(change, 'kind', 'type');
    const file = addFile(props, 'old\n');
    if (kind === 'delete') return `*** Delete File: ${file}`;
    return kind === 'update' ? `*** Update File: ${file}\n@@\n-old\n+new` : `*** Add File: ${file}.new\n+new`;
  });
  // Beside the workspace is still inside the stage, and enough to be asked about.
  if (asked && !untrusted) hunks.push(`*** Add File: ../${addFile(props, '')}\n+new`);
  return { patch: `*** Begin Patch\n${hunks.join('\n')}\n*** End Patch\n` };
}

function addFile({ files }: Props, content: string): string {
  const name = `file-${Object.keys(files).length + 1}.txt`;
  files[name] = content;
  return name;
}

function objectAt(value: Json, key: string): JsonObject {
  const found = valueAt(value, key);
  return isObject(found) ? found : {};
}
