import { idOf, kindOf, parseFrame, type Frame, type RequestId } from '../wire/frame.ts';
import { outputOf, type Action } from './action.ts';
import type { FaultHooks } from './faults/fault.ts';
import type { Delivery, Holds } from './holds.ts';
import type { Input } from './inner.ts';
import type { EditMatcher } from './matcher.ts';
import { frameBytes, type Output } from './output.ts';
import { IN_NO_ORDER, FrameTracker, type TrackedFrame } from './frame-tracker.ts';

export interface EditorOptions {
  edits: EditMatcher;
  holds: Holds;
  fault: FaultHooks;
  /** What is done to a server's frame before the edits, which thus have the last word. */
  firstActions?: (tracked: TrackedFrame) => Action[];
}

/** What becomes of some lines of the client. */
export interface ClientLines {
  /** For the server. */
  inputs: Input[];
  /** For the client: the errors with which edits answer it. */
  deliveries: Delivery[];
  /** It has answered an added request, which may end a fault's hold. */
  hasAnswered: boolean;
}

/** Applies the edits and the fault to the lines of one connection. It has no clock and does no I/O. */
export class Editor {
  /** The client has sent a request, so this is a server and no command such as `exec`. */
  hasRequests = false;
  readonly #options: EditorOptions;
  readonly #tracker = new FrameTracker();
  /** The ids of added requests that are still open. The server must not get their answers. */
  readonly #addedRequests: (RequestId | undefined)[] = [];

  constructor(options: EditorOptions) {
    this.#options = options;
  }

  fromClient(lines: Buffer[]): ClientLines {
    const result: ClientLines = { inputs: [], deliveries: [], hasAnswered: false };
    const passed: Buffer[] = [];
    const flush = () => passed.length > 0 && result.inputs.push(Buffer.concat(passed.splice(0)));
    for (const line of lines) {
      const frame = parseFrame(line.toString());
      if (frame && this.#takeAnswer(frame)) {
        result.hasAnswered = true;
        continue;
      }
      const refusal = frame && this.#refusalOf(frame);
      if (refusal) {
        flush();
        if (!refusal.expectsRetry) result.inputs.push({ answered: frame });
        const response = { error: refusal.error, id: frame.id };
        result.deliveries.push(...this.#edit(response, frameBytes(response), [refusal]));
      } else if (!this.#options.fault.isSilent?.()) {
        passed.push(line);
      }
    }
    flush();
    return result;
  }

  fromServer(lines: Buffer[]): Delivery[] {
    return lines.flatMap((line): Delivery[] => {
      if (this.#options.fault.isSilent?.()) return [];
      const frame = parseFrame(line.toString());
      return frame ? this.#edit(frame, line, []) : [{ outputs: [{ stdout: line }], ...IN_NO_ORDER }];
    });
  }

  #actionsFor(tracked: TrackedFrame): Action[] {
    const actions: Action[] = this.#options.edits.actionsFor(tracked);
    const ofFault = this.#options.fault.actionFor?.(tracked);
    return ofFault ? [...actions, ofFault] : actions;
  }

  #refusalOf(frame: Frame): Action | undefined {
    const tracked = this.#tracker.add('client', frame);
    if (tracked.kind !== 'request') return undefined;
    this.hasRequests = true;
    return this.#actionsFor(tracked).find(({ error }) => error);
  }

  #takeAnswer(frame: Frame): boolean {
    const index = kindOf(frame) === 'response' ? this.#addedRequests.indexOf(idOf(frame)) : -1;
    if (index < 0) return false;
    this.#addedRequests.splice(index, 1);
    this.#options.fault.onAnswer?.(frame);
    return true;
  }

  #edit(original: Frame, line: Buffer, earlier: Action[]): Delivery[] {
    const tracked = this.#tracker.add('server', original);
    const { follows, leads } = tracked;
    const actions = [
      ...earlier,
      ...(this.#options.firstActions?.(tracked) ?? []),
      ...this.#actionsFor(tracked),
    ];
    if (actions.length === 0) return [{ outputs: [{ stdout: line }], follows, leads }];

    const frame = actions.reduce((changed, { change }) => change?.(changed) ?? changed, original);
    let bytes = frame === original ? line : frameBytes(frame);
    if (actions.some(({ drop }) => drop)) bytes = Buffer.alloc(0);
    const own = actions.find(({ replace }) => replace)?.replace!(bytes) ?? [{ stdout: bytes }];
    return [
      { outputs: this.#add(actions, 'before'), follows, leads },
      {
        outputs: [...own, ...this.#add(actions, 'after')],
        follows,
        leads,
        isHeld: this.#holdOf(actions, frame),
      },
    ];
  }

  #add(actions: Action[], side: 'before' | 'after'): Output[] {
    const additions = actions.flatMap((action) => action[side] ?? []);
    for (const addition of additions) {
      if ('frame' in addition && kindOf(addition.frame) === 'request')
        this.#addedRequests.push(idOf(addition.frame));
    }
    return additions.map(outputOf);
  }

  #holdOf(actions: Action[], frame: Frame): Delivery['isHeld'] {
    const holds = actions.flatMap(({ hold }) => (hold === undefined ? [] : this.#options.holds.named(hold)));
    const reach = () => holds.forEach((hold) => hold.reach(frame));
    return (due) => {
      const isHeld =
        holds.some(({ isReleased }) => !isReleased) || actions.some((action) => action.isHeld?.());
      if (isHeld) due.push({ call: reach });
      else reach();
      return isHeld;
    };
  }
}
