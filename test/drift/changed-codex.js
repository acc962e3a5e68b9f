// Real Codex behind a filter that changes what it sends: changed-codex.js BINARY CHANGE ARGUMENT…
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const [binary, change, ...args] = process.argv.slice(2);
const OUTPUT = 'item/commandExecution/outputDelta';
const TEXT = 'item/agentMessage/delta';

let held;
const dropping = (method) => (frame) => (frame.method === method ? [] : frame);
const replacing = (pattern, text) => (frame) => JSON.parse(JSON.stringify(frame).replace(pattern, text));
const without = (key) => (object) => ({ ...object, [key]: undefined });
const editing = (method, edit) => (frame) =>
  frame.method === method ? { ...frame, params: edit(frame.params) } : frame;
const editingModels = (edit) => (frame) =>
  frame.result?.data?.[0]?.inputModalities
    ? { ...frame, result: { ...frame.result, data: frame.result.data.map(edit) } }
    : frame;
/** Holds a frame back until another has gone out. */
const delaying = (isHeld, releases) => (frame) => {
  if (isHeld(frame)) return ((held = frame), []);
  if (!held || !releases(frame)) return frame;
  const frames = [frame, held];
  held = undefined;
  return frames;
};
const endsTurn = ({ method }) => method === 'turn/completed';

/** Each takes a frame, and gives the frame or frames to send in its place. */
const CHANGES = {
  none: (frame) => frame,
  threadInMilliseconds: replacing(/"(createdAt|updatedAt)":(\d+)/g, '"$1":$2000'),
  turnInMilliseconds: replacing(/"(startedAt|completedAt)":(\d+)/g, '"$1":$2000'),
  itemInSeconds: replacing(/"(completedAtMs)":(\d+)\d{3}/g, '"$1":$2'),
  lateResponse: delaying(({ result }) => result?.turn, endsTurn),
  lateStart: delaying(
    ({ method }) => method === 'turn/started',
    ({ method }) => method === TEXT,
  ),
  doubledResponse: (frame) => (frame.result?.turn ? [frame, frame] : frame),
  noOutputStream: dropping(OUTPUT),
  noTextStream: dropping(TEXT),
  lostClientStreamName: editing('command/exec/outputDelta', without('stream')),
  encodedOutput: editing(OUTPUT, (params) => ({ ...params, delta: btoa(params.delta) })),
  renamedOutput: editing(OUTPUT, ({ delta, ...params }) => ({ ...params, chunk: delta })),
  wrappedText: editing(TEXT, (params) => ({ ...params, delta: { text: params.delta } })),
  newError(frame) {
    if (!endsTurn(frame)) return frame;
    const { threadId, turn } = frame.params;
    const params = { threadId, turnId: turn.id, willRetry: false, error: { message: 'boom' } };
    return [{ method: 'error', params }, frame];
  },
  refusedCommand: (frame) =>
    frame.result?.exitCode === undefined ? frame : { id: frame.id, error: { code: -32600, message: 'gone' } },
  encodedArguments: editing('item/tool/call', (params) => ({
    ...params,
    arguments: JSON.stringify(params.arguments),
  })),
  lostQuestionOptions: editing('item/tool/requestUserInput', (params) => ({
    ...params,
    questions: params.questions.map(without('options')),
  })),
  lostRefreshReason: editing('account/chatgptAuthTokens/refresh', without('reason')),
  newModality: editingModels((model) => ({ ...model, inputModalities: [...model.inputModalities, 'smell'] })),
  newDescriptions: editingModels((model) => ({ ...model, description: 'Now even better.' })),
};

const codex = spawn(binary, args, { stdio: ['inherit', 'pipe', 'inherit'] });
createInterface({ input: codex.stdout }).on('line', (line) => {
  const lines = line.startsWith('{')
    ? [CHANGES[change](JSON.parse(line))].flat().map((frame) => JSON.stringify(frame))
    : [line];
  for (const text of lines) process.stdout.write(`${text}\n`);
});
codex.on('close', (code) => (process.exitCode = code ?? 1));
