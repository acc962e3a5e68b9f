import type { Frame } from '../wire/frame.ts';
import { isObject, stringAt, stringifyJson, typeOf, valueAt, type Json } from '../wire/json.ts';
import { parsePath, type Path } from '../wire/path.ts';

/** Why a frame stands out. `approval` is any request that the server makes of the client. */
export type Tone = 'error' | 'approval';

/** The values that tell a reader what a frame is about, by its method. A `*` stands for each element. A diff is shown apart. */
const PARAMS = pathsOf({
  initialize: 'clientInfo.name clientInfo.version',
  error: 'error.message willRetry',
  warning: 'message',
  configWarning: 'summary',
  deprecationNotice: 'summary',
  'thread/started': 'thread.status.type',
  'thread/status/changed': 'status.type status.activeFlags.*',
  'thread/tokenUsage/updated': 'tokenUsage.total.totalTokens',
  'turn/start': 'input.*.text',
  'turn/steer': 'input.*.text',
  'turn/started': 'turn.status',
  'turn/completed': 'turn.status turn.error.message',
  'turn/plan/updated': 'plan.*.step',
  'turn/diff/updated': '',
  'item/fileChange/patchUpdated': 'changes.*.path',
  'item/commandExecution/terminalInteraction': 'stdin',
  'item/mcpToolCall/progress': 'message',
  'item/commandExecution/requestApproval': 'command reason',
  'item/fileChange/requestApproval': 'itemId reason',
  'item/tool/requestUserInput': 'questions.*.question',
  'item/tool/call': 'tool arguments',
  'account/rateLimits/updated': 'rateLimits.limitId rateLimits.primary.usedPercent',
  'mcpServer/startupStatus/updated': 'name status error',
  'mcpServer/elicitation/request': 'serverName message',
  'remoteControl/status/changed': 'status',
});

const RESULTS = pathsOf({
  initialize: 'userAgent',
  'thread/start': 'thread.id',
  'thread/resume': 'thread.id',
  'thread/fork': 'thread.id',
  'thread/read': 'thread.id',
  'turn/start': 'turn.status',
});

/** The same for `item/started` and `item/completed`, whatever the type of the item. */
const ITEM = `type status text content.*.text summary.* command changes.*.path server tool query review
kind agentPath prompt path revisedPrompt savedPath`
  .split(/\s/)
  .map((path) => parsePath(`item.${path}`));

/** The timeline says in its headings which thread and turn a frame belongs to. */
const SCOPE_KEYS = ['threadId', 'turnId'];

const STATUSES = ['status', 'item.status', 'turn.status'].map(parsePath);

/** A few words on a frame. For a response, `method` is that of its request. */
export function summaryOf(frame: Frame, method: string): string {
  if (frame.error) {
    const message = stringAt(frame.error, 'message');
    return `error ${message ? `${word(valueAt(frame.error, 'code'))} ${message}` : word(frame.error)}`;
  }
  if (frame.result !== undefined)
    return pick(frame.result, RESULTS.get(method)) || fields(frame.result) || 'ok';
  if (frame.method === undefined) return stringifyJson(frame);
  const paths = valueAt(frame.params, 'item') ? ITEM : PARAMS.get(method);
  return paths?.length === 0 ? '' : pick(frame.params, paths) || fields(frame.params);
}

export function isFailure(frame: Frame): boolean {
  return (
    Boolean(frame.error) ||
    frame.method === 'error' ||
    STATUSES.some((path) => valueAt(frame.params, ...path) === 'failed')
  );
}

function pathsOf(table: Record<string, string>): Map<string, Path[]> {
  return new Map(
    Object.entries(table).map(([method, paths]) => [method, (paths.match(/\S+/g) ?? []).map(parsePath)]),
  );
}

function pick(body: Json | undefined, paths: Path[] = []): string {
  let text = '';
  for (const path of paths) {
    for (const value of valuesAt(body, path)) {
      const name = typeof value === 'number' || typeof value === 'boolean' ? `${path.at(-1)}=` : '';
      if (value !== '') text += `${text && ' '}${name}${word(value)}`;
    }
  }
  return text;
}

function valuesAt(value: Json | undefined, path: Path): Json[] {
  const star = path.indexOf('*');
  const found = valueAt(value, ...(star === -1 ? path : path.slice(0, star)));
  if (star === -1) return found === undefined || found === null ? [] : [found];
  return Array.isArray(found) ? found.flatMap((item) => valuesAt(item, path.slice(star + 1))) : [];
}

/** What stands in for a frame that has no row in the tables. */
function fields(body: Json | undefined): string {
  if (!isObject(body)) return word(body);
  return Object.entries(body)
    .filter(([key, value]) => value !== null && !SCOPE_KEYS.includes(key))
    .map(([key, value]) => `${key}=${word(value)}`)
    .join(' ');
}

function word(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return typeOf(value) === 'string' ? (value as string) : stringifyJson(value);
}
