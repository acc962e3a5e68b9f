import type { Readable, Writable } from 'node:stream';
import { messageOf, TapeError, type ErrorCode } from '../../errors.ts';
import { parseFrame, type Frame } from '../../wire/frame.ts';
import { isObject, stringifyJson, type Json } from '../../wire/json.ts';
import { LineSplitter } from '../../wire/lines.ts';
import { CONTROL_METHODS, type ControlMethod, type ControlServer } from './server.ts';

/** The `error` of a response: JSON-RPC's code, and in `data` the code and hint of the `TapeError`. */
export interface ControlError {
  code: number;
  message: string;
  data: { code: ErrorCode; hint?: string };
}

const CODES = { notJson: -32700, noMethod: -32601, badParams: -32602, failed: -32000 };

/** Answers each `{id, method, params}` line with `{id, result}` or `{id, error}`, until the input ends. */
export async function answerCalls(server: ControlServer, input: Readable, output: Writable): Promise<void> {
  const running = new Set<Promise<unknown>>();
  const lines = new LineSplitter((line) => {
    const text = line.trim();
    if (text === '') return;
    const request = parseFrame(text);
    const call = answer(server, request).then((outcome) => {
      output.write(`${stringifyJson({ id: request?.id ?? null, ...outcome } as Json)}\n`);
      running.delete(call);
    });
    // A wait ends only when its tape closes.
    if (request?.method !== 'waitFor') running.add(call);
  });
  output.on('error', () => {});
  input.on('data', (bytes: Buffer) => lines.write(bytes));
  await new Promise((resolve) => input.once('end', resolve).once('close', resolve).once('error', resolve));
  lines.end();
  await Promise.all(running);
}

async function answer(server: ControlServer, request: Frame | undefined): Promise<object> {
  if (!request) return refusal(CODES.notJson, 'this line is not a JSON object');
  const { method, params = {} } = request;
  if (typeof method !== 'string' || !Object.hasOwn(CONTROL_METHODS, method)) {
    const hint = `The methods are: ${Object.keys(CONTROL_METHODS).join(', ')}.`;
    return refusal(CODES.noMethod, `there is no method ${JSON.stringify(method ?? null)}`, {
      code: 'usage',
      hint,
    });
  }
  if (!isObject(params)) return refusal(CODES.badParams, 'params must be an object');
  try {
    return { result: await server.call(method as ControlMethod, params) };
  } catch (error) {
    const { code, hint } = error instanceof TapeError ? error : { code: 'io' as const, hint: undefined };
    return refusal(code === 'usage' ? CODES.badParams : CODES.failed, messageOf(error), { code, hint });
  }
}

function refusal(
  code: number,
  message: string,
  data: ControlError['data'] = { code: 'usage' },
): { error: ControlError } {
  return { error: { code, message, data } };
}
