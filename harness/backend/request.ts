import { textOf } from '../protocol/mcp-model.ts';
import { arrayAt, stringAt, valueAt, type Json, type JsonObject } from '../wire/json.ts';

// How to read the body of a request that Codex makes to the model.

/** Codex speaks as the user too, inside these tags. */
const CONTEXT = /^<(environment_context|skill|turn_aborted|subagent_notification)>/;

export function threadOf(request: JsonObject): string {
  return stringAt(request, 'client_metadata', 'thread_id') ?? stringAt(request, 'prompt_cache_key') ?? '';
}

export function asksToCompact(request: JsonObject): boolean {
  return stringAt(arrayAt(request, 'input').at(-1), 'type') === 'compaction_trigger';
}

/** The newest thing that the user, or the parent of a sub-agent, has said since the model last spoke. */
export function promptOf(request: JsonObject): string {
  return unanswered(request).flatMap(promptIn).at(-1) ?? '';
}

export function countPrompts(request: JsonObject): number {
  return arrayAt(request, 'input').flatMap(promptIn).length;
}

/** Whether a sub-agent has reported back since the model last spoke. */
export function bringsReport(request: JsonObject): boolean {
  return unanswered(request).some(
    (item) =>
      stringAt(item, 'type') === 'agent_message' ||
      textOf(valueAt(item, 'content')).startsWith('<subagent_notification>'),
  );
}

/** Whether the request holds a report from this sub-agent that is newer than the given call. */
export function hasReported(request: JsonObject, agent: string, callId: string): boolean {
  const newest = arrayAt(request, 'input').findLast(
    (item) => stringAt(item, 'author') === agent || stringAt(item, 'call_id') === callId,
  );
  return stringAt(newest, 'author') === agent;
}

/** The name of the sub-agent that makes the request. The older set of tools gives its agents none. */
export function agentNameOf(request: JsonObject): string | undefined {
  const task = arrayAt(request, 'input').findLast((item) => stringAt(item, 'type') === 'agent_message');
  return stringAt(task, 'recipient')?.split('/').at(-1);
}

/** What Codex told the model about a tool call, if the request holds that. */
export function resultOf(request: JsonObject, callId: string): string | undefined {
  const item = arrayAt(request, 'input').findLast((item) => stringAt(item, 'call_id') === callId);
  return item === undefined ? undefined : textOf(valueAt(item, 'output'));
}

/** Whether the request offers a tool or a namespace of tools. Newer models get their tools as an input item. */
export function offers(request: JsonObject, name: string): boolean {
  return toolsOf(request).some((tool) => stringAt(tool, 'name') === name);
}

/** A model that calls its tools from code finds each under a heading in the description of one tool. */
export function hasTool(request: JsonObject, name: string): boolean {
  return toolsOf(request)
    .flatMap((tool) => [tool, ...arrayAt(tool, 'tools')])
    .some(
      (tool) => stringAt(tool, 'name') === name || stringAt(tool, 'description')?.includes(`### \`${name}\``),
    );
}

function toolsOf(request: JsonObject): Json[] {
  return [request, ...arrayAt(request, 'input')].flatMap((holder) => arrayAt(holder, 'tools'));
}

function unanswered(request: JsonObject): Json[] {
  const input = arrayAt(request, 'input');
  return input.slice(input.findLastIndex((item) => stringAt(item, 'role') === 'assistant') + 1);
}

function promptIn(item: Json): string[] {
  if (stringAt(item, 'role') === 'user') {
    const text = textOf(valueAt(item, 'content'));
    return CONTEXT.test(text) ? [] : [text];
  }
  if (stringAt(item, 'type') !== 'agent_message') return [];
  // Codex passes a task on as the model wrote it, and takes it to be encrypted. A report is plain text.
  return arrayAt(item, 'content').flatMap((part) => stringAt(part, 'encrypted_content') ?? []);
}
