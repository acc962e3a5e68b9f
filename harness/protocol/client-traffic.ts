import type { Frame } from '../wire/frame.ts';
import type { Path } from '../wire/path.ts';

/** Requests that change nothing, by Codex's naming rule and by name. */
const READ_ONLY_VERB = /\/(?:read|list|get|status|info|search)$/;
const READ_ONLY = new Set([
  'getAuthStatus',
  'getConversationSummary',
  'gitDiffToRemote',
  'fuzzyFileSearch',
  'server/diagnostics',
  'account/bedrock/checkGovCloudRequirements',
  'account/bedrock/discover',
  'app/installed',
  'plugin/installed',
  'fs/readFile',
  'fs/readDirectory',
  'fs/getMetadata',
  'externalAgentConfig/detect',
  'externalAgentConfig/import/readHistories',
  'thread/realtime/listVoices',
  'thread/searchOccurrences',
  'windowsSandbox/readiness',
]);

export function isReadOnly(method: string): boolean {
  return READ_ONLY_VERB.test(method) || READ_ONLY.has(method);
}

/** Requests whose effect reaches every thread. */
export const GLOBAL_WRITES = new Set([
  'initialize',
  'account/login/start',
  'account/logout',
  'accountSession/switch',
  'config/value/write',
  'config/batchWrite',
  'config/mcpServer/reload',
  'experimentalFeature/enablement/set',
  'skills/config/write',
]);

/** Requests whose result is a new thread. */
export const THREAD_OPENERS = new Set(['thread/start', 'thread/fork']);

/** What a client does to its main thread with the result of a side thread. */
export const SIDE_THREAD_RESULTS = new Set(['thread/name/set']);

/** Bookkeeping that a client does after a turn if it lives long enough, as the TUI of 0.177.4 marks a thread read. */
export const AFTERTHOUGHTS = new Set(['thread/readState/update']);

/** Requests that start a turn. */
export const TURN_STARTERS = new Set(['turn/start', 'review/start', 'thread/compact/start']);

/** Notifications that opening a thread causes, although they may arrive in the middle of its first turn. */
export const OPENING_NOTIFICATIONS = new Set(['thread/started', 'mcpServer/startupStatus/updated']);

/** Notifications that name no thread but follow each model response. */
export const TRAILING_NOTIFICATIONS = new Set(['account/rateLimits/updated']);

/** Members of a client frame that say nothing about what the client wants. */
export const ENVELOPE_KEYS = new Set(['id', 'jsonrpc', 'trace']);

/** A frame without its id and the other members that say nothing about what the client wants. */
export function bodyOf(frame: Frame): Frame {
  return Object.fromEntries(Object.entries(frame).filter(([key]) => !ENVELOPE_KEYS.has(key)));
}

/** Fields of client frames that differ between runs whatever they hold. */
export const VOLATILE_CLIENT_FIELDS: { method: string; path: Path }[] = [
  { method: 'initialize', path: ['params', 'clientInfo', 'version'] },
];

/** Defaults that a client spells out or not by chance: the TUI of 0.177.4 does once its start-up reads are in. */
export const OPTIONAL_DEFAULTS: { method: string; path: Path; value: string }[] = [
  { method: 'turn/start', path: ['params', 'serviceTier'], value: 'default' },
];

/** Keys under which a client names its working directory. */
export const DIRECTORY_KEYS = new Set(['cwd', 'cwds']);

/** Codex answers every request that it will not take with this code, and never with -32601 or -32602. */
export const INVALID_REQUEST = -32600;

/** Codex's answer when its queue is full. It has no `data`. */
export const OVERLOADED = { code: -32001, message: 'Server overloaded; retry later.' };
