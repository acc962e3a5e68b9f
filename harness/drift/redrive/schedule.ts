import type { Action } from './actions.ts';
import type { Plan, ProcessPlan } from './plan.ts';

export interface Event {
  process: ProcessPlan;
  does: 'start' | 'stop' | Action;
}

/**
 * The order in which the client did things. Processes follow each other, unless their `sequence` notes say that
 * they ran at the same time.
 */
export function scheduleOf({ processes }: Plan): Event[] {
  const events: (Event & { sequence: number })[] = [];
  let highest = 0;
  let lastStart = 0;
  for (const process of processes) {
    const notes = process.recorded.entries.flatMap((entry) =>
      entry.kind === 'note' && typeof entry.note.sequence === 'number'
        ? [{ line: entry.line, value: entry.note.sequence }]
        : [],
    );
    // Processes start in the order of the file, and one's own events stay in order, whatever the notes say.
    let sequence = (lastStart = Math.max(lastStart, notes[0]?.value ?? highest));
    let next = 0;
    const add = (does: Event['does'], line: number) => {
      for (let note; (note = notes[next]) && note.line < line; next++)
        sequence = Math.max(sequence, note.value);
      events.push({ process, does, sequence });
    };
    add('start', 0);
    for (const action of process.actions) add(action, action.message.entry.line);
    add('stop', Infinity);
    highest = Math.max(highest, sequence);
  }
  return events.sort((a, b) => a.sequence - b.sequence);
}
