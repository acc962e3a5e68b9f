import type { Message } from '../../conversation/model.ts';
import { EXEC_PARAMS } from '../../protocol/resend.ts';
import type { Frame } from '../../wire/frame.ts';
import { stringAt, valueAt } from '../../wire/json.ts';
import type { PlanFixtures } from './fixtures.ts';
import { harmlessProgram } from './harmless-command.ts';
import { objectAt } from './item-steps.ts';

/** The frames about a client's own command that came while it ran: its output, its input and the request to end it. */
export function framesOfCommand(request: Message, messages: Message[]): Message[] {
  const processId = stringAt(request.entry.frame, 'params', 'processId');
  if (processId === undefined || !request.response) return [];
  const start = messages.indexOf(request);
  return messages
    .slice(start + 1, messages.indexOf(request.response, start))
    .filter(({ entry }) => stringAt(entry.frame, 'params', 'processId') === processId);
}

/** The request with a harmless command that prints the same, reads as much input, and ends in the same way. */
export function withHarmlessCommand(request: Message, frames: Message[], fixtures: PlanFixtures): Frame {
  const { frame } = request.entry;
  const result = request.response?.entry.frame.result;
  const bytesOf = ({ entry }: Message) =>
    Buffer.from(stringAt(entry.frame, 'params', 'deltaBase64') ?? '', 'base64');
  const printed = (stream: string) => {
    const streamed = frames.filter(({ entry }) => stringAt(entry.frame, 'params', 'stream') === stream);
    return Buffer.concat([...streamed.map(bytesOf), Buffer.from(stringAt(result, stream) ?? '')]);
  };
  const input = Buffer.concat(frames.filter(({ role }) => role === 'feeds-command').map(bytesOf));
  const isStopped = frames.some(({ role }) => role === 'ends-command');
  const isClosed = frames.some(({ entry }) => valueAt(entry.frame, 'params', 'closeStdin') === true);
  const exitCode = valueAt(result, 'exitCode');

  const command = harmlessProgram(
    {
      stdout: printed('stdout'),
      stderr: printed('stderr'),
      waitsFor: isStopped ? 'stop' : isClosed ? 'end' : input.length,
      exitCode: typeof exitCode === 'number' ? exitCode & 255 : 0,
    },
    fixtures,
  );
  const kept = Object.entries(objectAt(frame, 'params')).filter(([name]) => EXEC_PARAMS.includes(name));
  return { ...frame, params: { ...Object.fromEntries(kept), command } };
}
