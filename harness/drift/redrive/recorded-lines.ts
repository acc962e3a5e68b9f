import { align } from '../../compare/align.ts';
import { labelOf } from '../../compare/lanes.ts';
import { messagesOf } from '../../conversation/conversation.ts';
import type { Message } from '../../conversation/model.ts';
import { isFrameEntry, type RecordedProcess, type Recording } from '../../recording/format.ts';
import type { Plan } from './plan.ts';

/** A run of a plan under the user's file name, each frame with the line of its counterpart there. */
export function withRecordedLines(run: Recording, plan: Plan, path: string): Recording {
  const key = (message: Message) =>
    `${message.entry.kind} ${labelOf(message)} ${message.kind === 'response' ? JSON.stringify(message.entry.frame.id) : ''}`;
  const processes = run.processes.map((process, index): RecordedProcess => {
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
