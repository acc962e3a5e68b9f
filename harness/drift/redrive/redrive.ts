import { align } from '../../compare/align.ts';
import { labelOf } from '../../compare/lanes.ts';
import type { Unchecked } from '../../findings.ts';
import { isNoise } from '../../protocol/order.ts';
import { withOutput } from '../../record/lost-output.ts';
import { isFrameEntry, type RecordedProcess, type Recording } from '../../recording/format.ts';
import { messagesOf } from '../../conversation/conversation.ts';
import type { Message } from '../../conversation/model.ts';
import { confirmed } from '../confirm.ts';
import type { CheckContext, Checked } from '../context.ts';
import { judgeRun } from '../judge.ts';
import { groupBy } from '../../wire/group.ts';
import { drive, type Drive } from './drive.ts';
import { departureOf } from './outline.ts';
import { planOf, type Action, type Plan } from './plan.ts';

/**
 * Checks a recording that has no scenario. It is driven again on its own version (the control) and on the
 * release, and those two runs are compared: they share the host, the account and the model, which the original
 * does not.
 */
export async function redrive(
  recording: Recording,
  { release, baselineOf, config }: CheckContext,
): Promise<Checked> {
  const baseline = await baselineOf(recording);
  const on = (plan: Plan, which = release) =>
    withOutput(() => drive(plan, { release: which, redact: config.redact }));
  const whole = planOf(recording);
  const notChecked = (reason: string) => ({ recording: recording.path, reason, substantial: true });

  let control = await on(whole, baseline);
  const departed = departures(whole, control, recording.path, `on Codex ${baseline.version}`);
  const plan = without(whole, departed);
  const unchecked = [...fold(whole.skipped), ...departed.values()];
  if (departed.size > 0) control = await on(plan, baseline);
  if (control.failure !== undefined) {
    return {
      findings: [],
      unchecked: [
        ...unchecked,
        notChecked(`it does not run on Codex ${baseline.version}: ${control.failure}`),
      ],
    };
  }
  if (!hasSubstance(plan) && unchecked.length > 0 && !unchecked.some(({ substantial }) => substantial)) {
    unchecked.push(notChecked('nothing of substance could be sent again'));
  }

  if (departed.size === 0) unchecked.push(...unheard(recording, control.recording));

  const compare = (expected: Drive, fresh: Drive) => {
    // Where the control dials out too, that is the client's doing and not the release's.
    const egress = fresh.egress.filter(
      ({ message }) => !expected.egress.some((known) => known.message === message),
    );
    // We are the client here. A probe's text is expected to change; its exit code is not.
    return judgeRun(withRecordedLines(expected.recording, plan, recording.path), { ...fresh, egress }).filter(
      ({ rule }) => rule !== 'client-changed' && rule !== 'note-changed',
    );
  };
  const fresh = await on(plan);
  const again = async () => compare(...(await Promise.all([on(plan, baseline), on(plan)])));
  const findings = await confirmed(
    compare(control, fresh),
    again,
    baseline.version === release.version ? 2 : 1,
  );

  const unreached =
    fresh.failure === undefined
      ? actionsOf(plan).filter((action) => action.turn && !fresh.outlines.has(action))
      : [];
  for (const { message } of unreached) {
    unchecked.push({
      ...notChecked('this turn depends on a request that is now refused'),
      line: message.entry.line,
    });
  }
  return { findings, unchecked };
}

function departures(plan: Plan, control: Drive, path: string, where: string): Map<Action, Unchecked> {
  const departed = new Map<Action, Unchecked>();
  // After a failure nothing more was tried, so only the action at which it stopped is to blame.
  const stuck =
    control.failure === undefined
      ? undefined
      : actionsOf(plan).findLast(
          (_, index, all) => index === 0 || control.outlines.has(all[index - 1] as Action),
        );
  for (const action of actionsOf(plan)) {
    const { method, entry } = action.message;
    const why = action === stuck ? control.failure : departureOf(action, control.outlines.get(action));
    const reason = `not reproduced ${where}: ${why}`;
    const substantial = action.turn !== undefined || method === 'initialize';
    if (why) departed.set(action, { recording: path, line: entry.line, method, reason, substantial });
    if (action === stuck) break;
  }
  return departed;
}

/** Notifications that came from a part of the set-up that the recording does not show, such as an MCP server. */
function unheard(recording: Recording, control: Recording): Unchecked[] {
  const notifications = ({ processes }: Recording) =>
    processes
      .flatMap(messagesOf)
      .filter(
        ({ entry, kind }) => entry.kind === 'server' && kind === 'notification' && !isNoise(entry.frame),
      );
  const heard = new Set(notifications(control).map(({ method }) => method));
  const reason = 'the set-up behind this notification cannot be derived from the recording';
  return fold(
    notifications(recording)
      .filter(({ method }) => !heard.has(method))
      .map(({ method, entry }) => ({
        recording: recording.path,
        line: entry.line,
        method,
        reason,
        substantial: false,
      })),
  );
}

function actionsOf({ processes }: Plan): Action[] {
  return processes.flatMap(({ actions }) => actions);
}

function without(plan: Plan, departed: Map<Action, unknown>): Plan {
  const processes = plan.processes.map((process) => ({
    ...process,
    actions: process.actions.filter((action) => !departed.has(action)),
  }));
  return { ...plan, processes };
}

function hasSubstance(plan: Plan): boolean {
  return actionsOf(plan).some(({ message }) => !message.method.startsWith('initialize'));
}

/** Says each reason once, at its first place. */
function fold(skipped: Unchecked[]): Unchecked[] {
  return [...groupBy(skipped, ({ method, reason }) => `${method} ${reason}`).values()].map((same) => {
    const first = same[0] as Unchecked;
    return same.length === 1 ? first : { ...first, reason: `${first.reason} (${same.length} times)` };
  });
}

/** The control under the user's file name, each frame with the line of its counterpart there. */
function withRecordedLines(control: Recording, plan: Plan, path: string): Recording {
  const key = (message: Message) =>
    `${message.entry.kind} ${labelOf(message)} ${message.kind === 'response' ? JSON.stringify(message.entry.frame.id) : ''}`;
  const processes = control.processes.map((process, index): RecordedProcess => {
    const recorded = plan.processes[index]?.recorded ?? process;
    const pairs = align(messagesOf(process), messagesOf(recorded), key);
    const lines = new Map(pairs.map(({ before, after }) => [before?.entry, after?.entry.line]));
    let { line } = recorded;
    const entries = process.entries.map((entry) => ({
      ...entry,
      line: (line = (isFrameEntry(entry) && lines.get(entry)) || line),
    }));
    return { ...process, line: recorded.line, entries };
  });
  return { path, processes };
}
