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

/** What one client does by chance, so that its recordings cannot hold it to that. */
export interface Allowances {
  /** Which reads it sends is a matter of timing, and it does not wait for its last requests. */
  readsByChance: boolean;
  /** It makes a title on an ephemeral thread. Whether it gets to open that, and for which model, is a matter of timing. */
  makesTitle: boolean;
  /** The methods that it sends or not by timing. */
  background: string[];
  /** The defaults that it spells out or not. */
  defaults: { method: string; path: Path; value: string }[];
}

export const NO_ALLOWANCES: Allowances = {
  readsByChance: false,
  makesTitle: false,
  background: [],
  defaults: [],
};

/** By the `clientInfo.name` of the handshake. */
export const ALLOWANCES = new Map<unknown, Partial<Allowances>>([
  [
    'codex-tui',
    {
      readsByChance: true,
      makesTitle: true,
      background: ['thread/name/set', 'thread/readState/update'],
      // It sends this once the reads of its start have been answered.
      defaults: [{ method: 'turn/start', path: ['params', 'serviceTier'], value: 'default' }],
    },
  ],
  ['@agentclientprotocol/codex-acp', { makesTitle: true, background: ['thread/name/set', 'skills/list'] }],
]);

/** Requests that work in the server's own working directory unless they name another. */
export const INHERITS_DIRECTORY = new Set<unknown>(['thread/start', 'command/exec']);

/** Keys under which a client names its working directory. */
export const DIRECTORY_KEYS = new Set(['cwd', 'cwds']);

/** Codex answers every request that it will not take with this code, and never with -32601 or -32602. */
export const INVALID_REQUEST = -32600;

/** Codex's answer when its queue is full. It has no `data`. */
export const OVERLOADED = { code: -32001, message: 'Server overloaded; retry later.' };
