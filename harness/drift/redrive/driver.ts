import type { Stage } from '../../record/stage.ts';
import { holdsIds, threadIdOf, turnIdOf, UUID } from '../../protocol/ids.ts';
import type { Connection } from '../../record/connection.ts';
import { writeFiles } from '../../record/home.ts';
import type { Message } from '../../conversation/model.ts';
import { differences } from '../../wire/difference.ts';
import { kindOf, methodOf, type Frame } from '../../wire/frame.ts';
import { stringAt, type Json } from '../../wire/json.ts';
import { outlineOf, type Outline } from './outline.ts';
import type { Action } from './plan.ts';
import { confinePaths } from './sanitise.ts';
import type { Hold, TurnPlan } from './turn.ts';

/** One black pixel. A recording names its images and does not hold them. */
const IMAGE = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==',
  'base64',
);

const SHORT_NAME = 20;

/** Sends a recording's client frames to a fresh Codex, with this run's ids and paths. */
export class Driver {
  /** How each action went. One that needed something which an earlier one did not get is missing. */
  readonly outlines = new Map<Action, Outline>();
  readonly #stage: Stage;
  /** The ids, files and cursors that Codex handed out when recorded, and what they are in this run. */
  readonly #live = new Map<string, string>();
  readonly #lost = new Set<string>();

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  async perform(connection: Connection, action: Action): Promise<void> {
    const { message, frame, turn } = action;
    if (idsIn(frame).some((id) => this.#lost.has(id))) return this.#lose(message);
    if (message.kind !== 'request') return connection.send(this.#translate(frame));

    this.#stage.model.discard();
    for (const steps of turn?.replies ?? []) this.#stage.model.reply(...steps);
    const from = connection.frames.length;
    const response = await this.#request(connection, message, frame);
    const played =
      turn && response.error === undefined
        ? await this.#play(connection, turn, response, frame, from)
        : undefined;
    this.outlines.set(action, outlineOf(response, played?.asked, played?.status));
  }

  async #request(connection: Connection, recorded: Message, frame: Frame): Promise<Frame> {
    const response = await connection.request(this.#translate(frame));
    if (response.error !== undefined) this.#lose(recorded);
    for (const { path, before, after } of differences(
      recorded.response?.entry.frame.result,
      response.result,
    )) {
      if (typeof before !== 'string' || typeof after !== 'string' || this.#live.has(before)) continue;
      // A short id, such as a model's, is a name and not something that was handed out.
      const handedOut = holdsIds(path, before) || String(path.at(-1)).endsWith('Cursor');
      if (handedOut && before.length > SHORT_NAME) this.#live.set(before, after);
    }
    return response;
  }

  async #play(connection: Connection, plan: TurnPlan, response: Frame, request: Frame, from: number) {
    const threadId = threadIdOf(this.#translate(request));
    const holds = [...plan.holds];
    const questions = [...plan.questions];
    const asked: string[] = [];
    const seen = { deltas: 0, commands: 0, questions: 0 };
    const reached = ({ at }: Hold) =>
      'deltas' in at
        ? seen.deltas >= at.deltas
        : 'commands' in at
          ? seen.commands >= at.commands
          : seen.questions >= at.questions;
    const isEnd = (frame: Frame) =>
      frame.method === 'turn/completed' &&
      (threadIdOf(frame) === threadId || turnIdOf(frame) === turnIdOf(response));

    for (;;) {
      const frame = await connection.find(
        'the end of the turn',
        (frame) => {
          if (frame.method === 'item/agentMessage/delta') seen.deltas++;
          if (
            frame.method === 'item/started' &&
            stringAt(frame, 'params', 'item', 'type') === 'commandExecution'
          )
            seen.commands++;
          if (kindOf(frame) === 'request') seen.questions++;
          return kindOf(frame) === 'request' || isEnd(frame) || (holds[0] !== undefined && reached(holds[0]));
        },
        from,
      );
      from = connection.frames.indexOf(frame, from) + 1;
      if (isEnd(frame)) return { asked, status: stringAt(frame, 'params', 'turn', 'status') };

      if (kindOf(frame) === 'request') {
        asked.push(methodOf(frame) ?? '');
        const interrupted = holds[0] && 'questions' in holds[0].at && reached(holds[0]);
        if (!interrupted) connection.answer(frame, this.#answerTo(frame, questions));
      }
      for (let hold; (hold = holds[0]) && reached(hold); holds.shift()) {
        const { error } = await this.#request(connection, hold.request, hold.request.entry.frame);
        if (!('gate' in hold.at)) continue;
        if (error !== undefined) this.#stage.model.open(hold.at.gate);
        else if (hold.request.method !== 'turn/interrupt')
          await this.#stage.model.openAfterInput(hold.at.gate);
      }
    }
  }

  /** The recorded answer. A new approval request is granted, so that the rest of the turn stays comparable. */
  #answerTo(request: Frame, questions: Message[]): Pick<Frame, 'result' | 'error'> {
    const index = questions.findIndex(({ method }) => method === request.method);
    const answer = index < 0 ? undefined : questions.splice(index, 1)[0]?.response?.entry.frame;
    if (answer) return this.#translate({ result: answer.result, error: answer.error });
    if (methodOf(request)?.endsWith('/requestApproval')) return { result: { decision: 'accept' } };
    return { error: { code: -32601, message: 'The recording has no answer to this.' } };
  }

  #translate(frame: Frame): Frame {
    const { workspace } = this.#stage;
    return confinePaths(frame, workspace, this.#live, (name) =>
      writeFiles(workspace, { [name]: /\.(png|jpe?g|gif|webp)$/i.test(name) ? IMAGE : '' }),
    );
  }

  /** What only this request's result would have introduced does not exist in this run. */
  #lose({ entry, response }: Message): void {
    const known = new Set(idsIn(entry.frame));
    for (const id of idsIn(response?.entry.frame.result))
      if (!known.has(id) && !this.#live.has(id)) this.#lost.add(id);
  }
}

function idsIn(value: Json | undefined): string[] {
  return JSON.stringify(value)?.match(UUID) ?? [];
}
