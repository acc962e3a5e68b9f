import type { FrameEntry } from '../../recording/format.ts';
import { frameText } from '../../recording/read.ts';
import type { Frame } from '../../wire/frame.ts';
import { mapStrings, stringifyJson, type Json } from '../../wire/json.ts';
import type { Aliases } from './aliases.ts';
import type { Cue } from '../plan/graph.ts';
import type { LiveValues } from '../match/live-values.ts';
import { noteOutputs, type Output } from './output.ts';

/** Turns cues into what the client gets, with its own ids and values written in. */
export function render(cues: Cue[], aliases: Aliases, values: LiveValues): Output[] {
  const rewrite = (text: string) => values.rewrite(text);
  const outputs: Output[] = [];
  for (const { entries, gap: firstGap, request } of cues) {
    for (const [index, entry] of entries.entries()) {
      const gap = index === 0 ? firstGap : Math.max(0, (entry.t ?? 0) - (entries[index - 1]!.t ?? 0));
      if (entry.kind === 'note') outputs.push(...noteOutputs(entry.note, gap, rewrite));
      else outputs.push(renderFrame(entry, gap, request?.live?.id));
    }
  }
  return outputs;

  /** A frame that needs no change goes out as the text that the file holds. */
  function renderFrame(entry: FrameEntry, gap: number, id: Json | undefined): Output {
    let frame = withId(aliases.toLive(entry.frame), id);
    let text = frame === entry.frame ? frameText(entry) : stringifyJson(frame);
    if (values.mayRewrite(text)) {
      frame = withId(mapStrings(frame, rewrite), id);
      text = stringifyJson(frame);
    }
    return { kind: 'frame', frame, text, line: entry.line, gap };
  }
}

function withId(frame: Frame, id: Json | undefined): Frame {
  return id === undefined || id === frame.id ? frame : { ...frame, id };
}
