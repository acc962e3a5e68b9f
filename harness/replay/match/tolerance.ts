import { originsOf, type Origin } from '../../conversation/origins.ts';
import { isClientMade, type RecordedProcess, type Recording } from '../../recording/format.ts';
import { isAbsolutePath } from '../../wire/file-path.ts';
import type { Binding, LiveValues, SlotKind } from './live-values.ts';
import { areFreePorts, areRandomIds } from '../../protocol/made-up.ts';
import { Paths } from './paths.ts';
import type { Privacy } from './privacy.ts';
import { hasOtherSeparator, withRecordedSeparators } from './separators.ts';

export interface ToleranceOptions {
  recording: Recording;
  process: RecordedProcess;
  values: LiveValues;
  privacy: Privacy;
  /** The live project, if the recording was made in one. Without it, a working directory may be any folder. */
  project: string | undefined;
}

const origins = new WeakMap<Recording, Map<string, Origin>>();

/** Decides whether two texts differ only in what a run makes up or a recording hides, and binds what does. */
export class Tolerance {
  readonly #options: ToleranceOptions;
  readonly #paths: Paths;

  constructor(options: ToleranceOptions) {
    const { values, process, project } = options;
    this.#options = options;
    this.#paths = new Paths({
      values,
      process,
      project,
      idsFit: (recorded, live) => this.#idsFit(recorded, live),
      fillsPlaceholders: (recorded, live) => this.#fits(recorded, live, (text) => text === recorded),
    });
  }

  directory(recorded: string, live: string): boolean {
    if (!isAbsolutePath(recorded) || !isAbsolutePath(live)) return recorded === live;
    return this.#fits(recorded, live, () => this.#paths.fitAsDirectory(recorded, live));
  }

  /** A value that is one path from end to end, spaces and all. */
  wholePath(recorded: string, live: string): boolean {
    if (!isAbsolutePath(recorded) || !isAbsolutePath(live)) return false;
    return this.#fits(recorded, live, () => this.#paths.fit(recorded, live));
  }

  text(recorded: string, live: string): boolean {
    const { process, values } = this.#options;
    const bind = (...pair: Binding) => values.bind(...pair, 'literal');
    return this.#fits(recorded, live, (sent) => {
      const text = hasOtherSeparator(process) ? withRecordedSeparators(recorded, sent, bind) : sent;
      return text === recorded || this.#slotsFit(recorded, text);
    });
  }

  /** The live text with the recorded value in each place where it may differ, which leaves what is wrong with it. */
  withoutTolerated(recorded: string, live: string): string {
    const { values } = this.#options;
    const { slots } = this.#cut(recorded);
    let at = 0;
    return values.mapSlots(live, (kind, value) => {
      const slot = kind === 'literal' ? undefined : slots[at++];
      const fits = slot?.kind === kind && values.attempt(() => this.#slotFits(kind, slot.value, value));
      return fits ? slot.value : value;
    });
  }

  /** Tries the live text as it is, then with its private values bound, then with placeholders in their place. */
  #fits(recorded: string, live: string, fits: (text: string) => boolean): boolean {
    const { values, privacy } = this.#options;
    if (values.attempt(() => fits(live))) return true;
    const filled = privacy.fill(recorded, live, (placeholder) => values.liveValueOf(placeholder));
    if (!filled) return false;
    const bindsAll = () =>
      filled.fillings.every(({ kind, placeholder, value }) =>
        values.bind(placeholder, value, kind === 'path' ? kind : 'literal'),
      );
    return values.attempt(() => bindsAll() && (fits(live) || fits(filled.text))) !== undefined;
  }

  #slotsFit(recorded: string, live: string): boolean {
    const [a, b] = [this.#cut(recorded), this.#cut(live)];
    return (
      a.shape === b.shape &&
      a.slots.length === b.slots.length &&
      a.slots.every(({ kind, value }, index) => this.#slotFits(kind, value, b.slots[index]!.value))
    );
  }

  #cut(text: string) {
    const slots: { kind: SlotKind; value: string }[] = [];
    const shape = this.#options.values.mapSlots(text, (kind, value) => {
      if (kind === 'literal') return value;
      slots.push({ kind, value });
      return `<${kind}>`;
    });
    return { shape, slots };
  }

  #slotFits(kind: SlotKind, recorded: string, live: string): boolean {
    if (recorded === live) return true;
    if (kind === 'path') return this.#paths.fit(recorded, live);
    if (kind === 'uuid') return this.#idsFit(recorded, live);
    const { process, values } = this.#options;
    return (
      (!isClientMade(process) || areFreePorts(Number(recorded), Number(live))) &&
      values.bind(recorded, live, kind)
    );
  }

  /** An id of the server must be echoed, and an id that the recording holds stands for itself. */
  #idsFit(recorded: string, live: string): boolean {
    const { recording, values } = this.#options;
    if (!areRandomIds(recorded, live)) return false;
    let byId = origins.get(recording);
    if (!byId) origins.set(recording, (byId = originsOf(recording)));
    return byId.get(recorded)?.madeBy !== 'server' && !byId.has(live) && values.bind(recorded, live, 'uuid');
  }
}
