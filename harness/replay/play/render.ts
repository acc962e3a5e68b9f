import type { FrameEntry } from '../../recording/format.ts';
import { frameText } from '../../recording/read.ts';
import { mapStrings, stringifyJson, type Json } from '../../wire/json.ts';
import type { LiveValues } from '../match/live-values.ts';
import type { ServerNode } from '../plan/graph.ts';
import type { Aliases } from './aliases.ts';
import { noteOutputs, type FrameOutput, type Output } from './output.ts';
import type { Progress } from './progress.ts';

/** Turns the server's nodes into what the client gets, with its own ids and values written in. */
export class Renderer {
  readonly #progress: Progress;
  readonly #aliases: Aliases;
  readonly #values: LiveValues;
  readonly #rewrite = (text: string) => this.#values.rewrite(text);

  constructor(progress: Progress, aliases: Aliases, values: LiveValues) {
    this.#progress = progress;
    this.#aliases = aliases;
    this.#values = values;
  }

  render(nodes: ServerNode[]): Output[] {
    const outputs: Output[] = [];
    for (const { entries, gap, request } of nodes) {
      const [first] = entries;
      if (first.kind === 'note') {
        outputs.push(...noteOutputs(first.note, gap, this.#rewrite));
        continue;
      }
      const output = this.#frame(first, gap, request && this.#progress.live.get(request)?.id);
      outputs.push(output);
      if (entries.length > 1) this.#addStream(entries as FrameEntry[], output.frame === first.frame, outputs);
    }
    return outputs;
  }

  /** The deltas after the first. If that one needed no change, only their own text can need one. */
  #addStream(entries: FrameEntry[], isFirstUnchanged: boolean, outputs: Output[]): void {
    for (let at = 1; at < entries.length; at++) {
      const entry = entries[at]!;
      const { frame, line } = entry;
      const gap = Math.max(0, (entry.t ?? 0) - (entries[at - 1]!.t ?? 0));
      const { delta } = frame.params as { delta: string };
      const isUnchanged =
        isFirstUnchanged && !this.#values.mayRewrite(delta) && this.#aliases.liveText(delta) === delta;
      outputs.push(
        isUnchanged ? { kind: 'frame', frame, text: frameText(entry), line, gap } : this.#frame(entry, gap),
      );
    }
  }

  /** A frame that needs no change goes out as the text that the file holds. */
  #frame(entry: FrameEntry, gap: number, id?: Json): FrameOutput {
    let frame = this.#aliases.toLive(entry.frame);
    const recorded = frame === entry.frame ? frameText(entry) : undefined;
    if (recorded === undefined || this.#values.mayRewrite(recorded)) frame = mapStrings(frame, this.#rewrite);
    if (id !== undefined && id !== frame.id) frame = { ...frame, id };
    const text = frame === entry.frame ? recorded! : stringifyJson(frame);
    return { kind: 'frame', frame, text, line: entry.line, gap };
  }
}
