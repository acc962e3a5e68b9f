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
    for (const { entries, gap: firstGap, request } of nodes) {
      const id = request && this.#progress.live.get(request)?.id;
      let time: number | undefined;
      for (const entry of entries) {
        const gap = time === undefined ? firstGap : Math.max(0, (entry.t ?? 0) - time);
        time = entry.t ?? 0;
        if (entry.kind === 'note') outputs.push(...noteOutputs(entry.note, gap, this.#rewrite));
        else outputs.push(this.#frame(entry, gap, id));
      }
    }
    return outputs;
  }

  /** A frame that needs no change goes out as the text that the file holds. */
  #frame(entry: FrameEntry, gap: number, id: Json | undefined): FrameOutput {
    let frame = this.#aliases.toLive(entry.frame);
    const recorded = frame === entry.frame ? frameText(entry) : undefined;
    if (recorded === undefined || this.#values.mayRewrite(recorded)) frame = mapStrings(frame, this.#rewrite);
    if (id !== undefined && id !== frame.id) frame = { ...frame, id };
    const text = frame === entry.frame ? recorded! : stringifyJson(frame);
    return { kind: 'frame', frame, text, line: entry.line, gap };
  }
}
