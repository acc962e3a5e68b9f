import { stringAt, type JsonObject } from '../wire/json.ts';
import type { NumberedStep } from './events.ts';
import { holdsGate, type TurnState } from './missed.ts';
import type { Progress } from './progress.ts';
import { numbered } from './replies.ts';
import { agentNameOf, promptOf, threadOf } from './request.ts';

interface Task {
  parent: TurnState;
  agent: string;
  prompt: string;
  steps: NumberedStep[] | undefined;
  isTaken: boolean;
  /** Settles when the sub-agent may answer. */
  due: Promise<void>;
  release: () => void;
}

/**
 * The tasks that `agent` steps have given out. A sub-agent answers only once its parent stands still: at the
 * `wait` for it, at a gate, or at the end of its turn. Otherwise the two would race, and a parent whose
 * sub-agent had reported already would wait for ever.
 */
export class Tasks {
  readonly #tasks: Task[] = [];
  readonly #progress: Progress;

  constructor(progress: Progress) {
    this.#progress = progress;
  }

  /** Takes note of a response that is about to go to a possible parent. */
  follow(parent: TurnState, steps: NumberedStep[]): void {
    const { step, id, call } = steps.at(-1) ?? {};
    const isShown = this.#progress.showsItems(parent.id);
    for (const { agent, release } of this.#tasks.filter((task) => task.parent === parent)) {
      const isWaitedFor = step !== undefined && 'wait' in step && step.wait === agent;
      if (steps.some(holdsGate) || (!isShown && (isWaitedFor || !call))) release();
      else if (isWaitedFor) void this.#progress.itemStarted(stringAt(call, 'call_id') ?? '').then(release);
    }
    if (!step || !('agent' in step)) return;

    let release = () => {};
    const due = new Promise<void>((resolve) => (release = resolve));
    void this.#progress.turnEnded(parent.id).then(release);
    const own = step.steps && numbered(step.steps, id ?? '');
    this.#tasks.push({
      parent,
      agent: step.agent,
      prompt: step.task,
      steps: own,
      isTaken: false,
      due,
      release,
    });
  }

  /** The task that this request asks about, if it comes from a sub-agent. */
  take(request: JsonObject): Pick<Task, 'steps' | 'due'> | undefined {
    const task = this.#tasks.find(
      ({ parent, agent, prompt, isTaken }) =>
        !isTaken &&
        parent.thread !== threadOf(request) &&
        prompt === promptOf(request) &&
        agent === (agentNameOf(request) ?? agent),
    );
    if (task) task.isTaken = true;
    return task;
  }
}
