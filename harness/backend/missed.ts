import { stringAt } from '../wire/json.ts';
import { isFailure, searchIdOf, type NumberedStep } from './events.ts';
import type { Progress } from './progress.ts';
import type { Action } from './script.ts';

/** What the model has done in one turn. */
export interface TurnState {
  id: string | undefined;
  thread: string;
  /** The steps of each response so far. */
  responses: NumberedStep[][];
  /** What Codex told the model about each tool call. */
  results: Map<NumberedStep, string>;
  /** The steps that are left after the newest response. */
  rest: NumberedStep[];
  /** How many prompts the newest request held. */
  prompts: number;
  /** The recording holds what Codex told the model. */
  isObserved?: boolean;
}

/** Codex shows the client an item for each of these when it carries it out. */
const SHOWN_AS_ITEM = ['run', 'patch', 'mcp', 'viewImage', 'generateImage', 'agent', 'wait', 'close'];

/**
 * How Codex turns a call down. It tells the model only in words, so these are the fallback for calls that
 * have no item, and for runs that show none.
 */
const REFUSAL = new RegExp(
  `^(${[
    'unsupported (custom tool )?call',
    'failed to parse',
    'err: ',
    '[\\w ]+ failed: ',
    'patch rejected: ',
    'approval policy is ',
    'unable to locate ',
    '\\w+ is .*(unavailable|not allowed)',
  ].join('|')})`,
);

const HINTS: Record<string, string> = {
  run: "Check the thread's sandbox and approval policy",
  patch: "Check the patch, and the thread's sandbox and approval policy",
  plan: 'Set tools.update_plan.enabled in the config of Codex',
  mcp: 'Check the names and the filters of the server, and set required = true for it',
  propose: 'Start the turn in Plan mode',
  stdin: 'Start a command with "tty": true before it',
};

export function isRefusal(result: string): boolean {
  return REFUSAL.test(result);
}

export function isOptional(step: Action): boolean {
  return 'optional' in step && step.optional === true;
}

/**
 * One sentence for each step of a turn that did not happen. Steps that the client cut off, by steering,
 * interrupting or leaving, are not among them.
 */
export function missedSteps(turn: TurnState, progress: Progress): string[] {
  const status = progress.statusOf(turn.id);
  const ranToEnd = status === 'completed' || status === 'failed';
  const last = turn.responses.at(-1) ?? [];
  // A call that was made twice counts once, by how it went the second time.
  const sent = new Map(turn.responses.flat().map((numbered) => [numbered.id, numbered]));
  const mayHaveBeenCut = [...sent.values()].some(holdsGate);

  const missed = [...sent.values()].flatMap((numbered) => {
    if (isOptional(numbered.step)) return [];
    const isSurelySent = ranToEnd && (last.includes(numbered) || !mayHaveBeenCut);
    const why = whyMissed(numbered, turn, progress, isSurelySent);
    if (why === undefined) return [];
    const hint = HINTS[Object.keys(numbered.step).find((key) => key in HINTS) ?? ''] ?? 'Correct the step';
    return `${describe(numbered.step)}: ${why}. ${hint}, or give the step "optional": true if that is meant`;
  });

  for (const steps of turn.responses) {
    const [first, ...later] = steps.filter(({ step }) => !('gate' in step));
    const misplaced = later.find(({ step }) => 'http' in step);
    if (first && misplaced) {
      missed.push(`${describe(misplaced.step)}: the response had begun. Put it first, or after a tool call`);
    }
  }

  const unreached = turn.rest.find(({ step }) => !isOptional(step));
  const failed = last.some(({ step }) => isFailure(step));
  if (unreached && (ranToEnd || (failed && status === undefined && !progress.showsItems(turn.id)))) {
    const why = failed ? 'Codex did not try again after the failure before it' : 'the turn ended before it';
    missed.push(`${describe(unreached.step)}: ${why}`);
  }
  return missed;
}

/** A stream can be dropped for new input only where it waits. */
export function holdsGate({ step }: NumberedStep): boolean {
  const text =
    'say' in step ? step.say : 'think' in step ? step.think : 'propose' in step ? step.propose : '';
  return 'gate' in step || [text].flat().some((part) => typeof part !== 'string');
}

function whyMissed(numbered: NumberedStep, turn: TurnState, progress: Progress, isSurelySent: boolean) {
  const { step, id, call } = numbered;
  const isShown = progress.showsItems(turn.id);
  const result = turn.results.get(numbered);
  if (result !== undefined) {
    if (turn.isObserved || progress.hasItem(stringAt(call, 'call_id') ?? '')) return undefined;
    const isMissed = (isShown && SHOWN_AS_ITEM.some((verb) => verb in step)) || isRefusal(result);
    const said = result.replace(/^Chunk ID: [^]*?\nOutput:\n/, '').trim();
    return isMissed
      ? `Codex showed nothing, and told the model ${shorten(JSON.stringify(said), 300)}`
      : undefined;
  }
  const isAbsent =
    ('propose' in step && !progress.hasItemOfType(turn.id, 'plan')) ||
    ('search' in step && !progress.hasItem(searchIdOf(id)));
  return isShown && isSurelySent && isAbsent ? 'Codex showed no item for it' : undefined;
}

function describe(step: Action): string {
  return `the scripted step ${shorten(JSON.stringify(step), 120)} did not happen`;
}

function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
