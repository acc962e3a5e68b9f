import type { ServerResponse } from 'node:http';
import type { Json } from '../wire/json.ts';
import { streamOf, type NumberedStep } from './events.ts';
import type { ScriptedModel } from './model.ts';

const EVENTS_PER_WRITE = 256;

/** Writes the steps of one response as server-sent events, and stops at each closed gate. */
export async function stream(
  model: ScriptedModel,
  steps: NumberedStep[],
  response: ServerResponse,
): Promise<void> {
  const closed = new Promise((resolve) => response.once('close', resolve));
  const first = steps.find(({ step }) => !('gate' in step))?.step;
  if (first && 'http' in first) {
    for (const { step } of steps) if ('gate' in step) await model.opened(step, closed);
    const { status, body = { error: { message: `Scripted HTTP ${status}` } }, headers } = first.http;
    return send(response, status, body, headers);
  }

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const batch: string[] = [];
  const flush = () => new Promise((resolve) => response.write(batch.splice(0).join(''), resolve));
  for (const output of streamOf(steps)) {
    if ('gate' in output) await Promise.all([Promise.race([flush(), closed]), model.opened(output, closed)]);
    else if (batch.push(`data: ${JSON.stringify(output.event)}\n\n`) === EVENTS_PER_WRITE) await flush();
    if (response.destroyed) return;
  }
  response.end(batch.join(''));
}

export function send(
  response: ServerResponse,
  status: number,
  body: Json,
  headers?: Record<string, string>,
): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
