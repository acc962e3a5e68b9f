import type { Step } from '../../backend/script.ts';
import { arrayAt, stringAt, type JsonObject } from '../../wire/json.ts';
import type { StepContext } from './item-steps.ts';

// Codex has two sets of tools for sub-agents, and each has its own type of item. A re-drive runs one turn at a
// time, so the parent waits right after each task that it gives out, and its recorded waits need no step.

type Effect = 'gives-task' | 'stops' | 'none';

/** By the `kind` of a `subAgentActivity`, or the `tool` of a `collabAgentToolCall`. */
const EFFECTS = new Map<unknown, Effect>(
  Object.entries({
    started: 'gives-task',
    interacted: 'gives-task',
    spawnAgent: 'gives-task',
    sendInput: 'gives-task',
    sendMessage: 'gives-task',
    followupTask: 'gives-task',
    interrupted: 'stops',
    closeAgent: 'stops',
    interruptAgent: 'stops',
    completed: 'none',
    wait: 'none',
  } as const),
);

export function agentSteps(item: JsonObject, { message, nextTaskOf }: StepContext): Step[] | undefined {
  const effect = EFFECTS.get(item.kind ?? item.tool);
  if (effect === 'none') return [];
  const threadId = stringAt(item, 'agentThreadId') ?? arrayAt(item, 'receiverThreadIds')[0];
  // No step sends a message from a sub-agent to its parent.
  if (!effect || typeof threadId !== 'string' || threadId === message.thread?.parent?.id) return undefined;

  const agent = `agent_${threadId.toLowerCase().replace(/\W/g, '')}`;
  if (effect === 'stops') return [{ close: agent }];
  return [{ agent, task: 'Do what was recorded', steps: nextTaskOf(threadId) }, { wait: agent }];
}
