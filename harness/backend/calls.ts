import { stringAt, type JsonObject } from '../wire/json.ts';
import { hasReported, hasTool, offers } from './request.ts';
import type { Action } from './script.ts';

/** What earlier calls of a thread have started, for later steps to refer to. */
export class Handles {
  /** The session id of the newest command that was left running. */
  terminal: number | undefined;
  /** By its name in the script, what Codex calls each sub-agent, and the call that gave it its newest task. */
  readonly agents = new Map<string, { id: string; callId: string }>();

  learn(step: Action, callId: string, result: string): void {
    const session = /^Process running with session ID (\d+)$/m.exec(result)?.[1];
    if (session !== undefined) this.terminal = Number(session);
    if (!('agent' in step)) return;
    const id = this.agents.get(step.agent)?.id ?? /"(?:agent_id|task_name)":"([^"]+)"/.exec(result)?.[1];
    if (id !== undefined) this.agents.set(step.agent, { id, callId });
  }
}

/** The shortest time for which Codex waits on a command before it tells the model that it still runs. */
const YIELD_MS = 250;
/** A sub-agent may be held by a gate or an approval for as long as a test likes. */
const LONGEST_WAIT_MS = 600_000;
/** The least that Codex accepts. */
const SHORTEST_WAIT_MS = 10_000;

/** The output item with which a step calls a tool, if it does. Codex uses the call's id as its item's id. */
export function callOf(
  step: Action,
  id: string,
  request: JsonObject,
  handles: Handles,
): JsonObject | undefined {
  const call_id = `call_${id}`;
  const call = (name: string, input: JsonObject | string = {}, namespace?: string): JsonObject =>
    typeof input === 'string'
      ? { type: 'custom_tool_call', call_id, namespace, name, input }
      : { type: 'function_call', call_id, namespace, name, arguments: JSON.stringify(input) };

  if ('run' in step) {
    const escalation = step.escalate !== undefined && {
      sandbox_permissions: 'require_escalated',
      justification: step.escalate,
    };
    // On Windows, some releases have only this tool, which has no terminal.
    if (hasTool(request, 'shell_command') && !hasTool(request, 'exec_command'))
      return call('shell_command', {
        command: step.run,
        login: false,
        timeout_ms: LONGEST_WAIT_MS,
        ...escalation,
      });
    const terminal = step.tty && { tty: true, yield_time_ms: YIELD_MS };
    return call('exec_command', { cmd: step.run, login: false, ...escalation, ...terminal });
  }
  if ('stdin' in step) {
    const yield_time_ms = step.waitMs ?? YIELD_MS;
    return call('write_stdin', { session_id: handles.terminal ?? 0, chars: step.stdin, yield_time_ms });
  }
  if ('patch' in step) {
    // A model that Codex does not know gets no patch tool. Codex takes this command for a patch, and runs no shell.
    const cmd = `apply_patch <<'END_OF_PATCH'\n${step.patch.trimEnd()}\nEND_OF_PATCH\n`;
    const hasOnlyShell = offers(request, 'exec_command') && !offers(request, 'apply_patch');
    return hasOnlyShell ? call('exec_command', { cmd, login: false }) : call('apply_patch', step.patch);
  }
  if ('plan' in step) {
    const plan = step.plan.map((entry) => ({ ...entry }));
    return call('update_plan', { explanation: step.explanation, plan });
  }
  if ('viewImage' in step) return call('view_image', { path: step.viewImage });
  if ('generateImage' in step) return call('imagegen', { prompt: step.generateImage }, 'image_gen');
  if ('mcp' in step) {
    return call(modelName(step.mcp.tool), step.mcp.arguments, `mcp__${modelName(step.mcp.server)}`);
  }
  if ('tool' in step) return call(step.tool, step.arguments, step.namespace);
  if ('item' in step) return stringAt(step.item, 'call_id') === undefined ? undefined : step.item;

  // Each model has one of two sets of tools for sub-agents. The older set is not always listed in the request.
  const isNewer = offers(request, 'collaboration');
  const agentCall = isNewer ? newerAgentCall(step, handles, request) : olderAgentCall(step, handles);
  return agentCall && call(...agentCall, isNewer ? 'collaboration' : 'multi_agent_v1');
}

type AgentCall = [tool: string, input: JsonObject] | undefined;

function newerAgentCall(step: Action, { agents }: Handles, request: JsonObject): AgentCall {
  if ('wait' in step) {
    // This tool waits for the next report of any agent, so it runs out if the report has come already.
    const agent = agents.get(step.wait);
    const isDue = agent !== undefined && !hasReported(request, agent.id, agent.callId);
    return ['wait_agent', { timeout_ms: isDue ? LONGEST_WAIT_MS : SHORTEST_WAIT_MS }];
  }
  if ('close' in step) return ['interrupt_agent', { target: step.close }];
  if (!('agent' in step)) return undefined;
  return agents.has(step.agent)
    ? ['followup_task', { target: step.agent, message: step.task }]
    : ['spawn_agent', { task_name: step.agent, message: step.task, fork_turns: 'none' }];
}

function olderAgentCall(step: Action, { agents }: Handles): AgentCall {
  if ('wait' in step)
    return ['wait_agent', { targets: [agents.get(step.wait)?.id ?? step.wait], timeout_ms: LONGEST_WAIT_MS }];
  if ('close' in step) return ['close_agent', { target: agents.get(step.close)?.id ?? step.close }];
  if (!('agent' in step)) return undefined;
  const target = agents.get(step.agent)?.id;
  return [target === undefined ? 'spawn_agent' : 'send_input', { target, message: step.task }];
}

/** How Codex spells an MCP name for the model. */
const modelName = (name: string) => name.replace(/\W/g, '_');
