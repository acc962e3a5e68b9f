/** What each method means for the course of a conversation. A method that has no row here has no role. */
const METHODS = {
  handshake: ['initialize'],
  'confirms-handshake': ['initialized'],
  /** Its effect reaches every thread. */
  'global-write': [
    'account/login/start',
    'account/logout',
    'accountSession/switch',
    'config/value/write',
    'config/batchWrite',
    'config/mcpServer/reload',
    'experimentalFeature/enablement/set',
    'skills/config/write',
  ],

  'opens-thread': ['thread/start'],
  'forks-thread': ['thread/fork'],
  'resumes-thread': ['thread/resume'],
  'leaves-thread': ['thread/unsubscribe'],
  'thread-closed': ['thread/closed'],
  'thread-started': ['thread/started'],
  /** Opening a thread causes it, although it may arrive in the middle of the first turn. */
  'thread-starting': ['mcpServer/startupStatus/updated'],

  /** It starts a turn, or joins the one that is running. */
  'sends-prompt': ['turn/start'],
  /** It starts a turn whose prompt Codex writes itself. */
  'starts-task': ['review/start', 'thread/compact/start'],
  'steers-turn': ['turn/steer'],
  'interrupts-turn': ['turn/interrupt'],
  'turn-started': ['turn/started'],
  'turn-error': ['error'],
  'turn-completed': ['turn/completed'],

  'item-started': ['item/started'],
  'message-delta': ['item/agentMessage/delta'],
  'command-output': ['item/commandExecution/outputDelta'],
  'command-input': ['item/commandExecution/terminalInteraction'],
  'item-completed': ['item/completed'],
  'request-resolved': ['serverRequest/resolved'],

  /** It runs a command of the client's, outside any thread. */
  'runs-command': ['command/exec'],
  'feeds-command': ['command/exec/write', 'command/exec/resize'],
  'ends-command': ['command/exec/terminate'],
  'client-command-output': ['command/exec/outputDelta'],
  'calls-mcp-tool': ['mcpServer/tool/call'],
  'reads-account': ['account/read'],
  /** The server asks a client that holds the tokens for new ones. */
  'asks-for-tokens': ['account/chatgptAuthTokens/refresh'],

  /** It follows each model response. */
  'token-usage': ['thread/tokenUsage/updated'],
  /** It follows each model response too, and names no thread. */
  'rate-limits': ['account/rateLimits/updated'],
} as const;

export type Role = keyof typeof METHODS;

const ROLES = new Map<unknown, Role>(
  Object.entries(METHODS).flatMap(([role, methods]) =>
    methods.map((method) => [method, role as Role] as const),
  ),
);

/** It takes the `method` of a frame as it comes. */
export function roleOf(method: unknown): Role | undefined {
  return ROLES.get(method);
}

/** The method to use in a frame that we write ourselves. */
export function methodFor(role: Role): string {
  return METHODS[role][0];
}

export function startsTurn(role: Role | undefined): boolean {
  return role === 'sends-prompt' || role === 'starts-task';
}

/** Whether the result of such a request is a new thread. */
export function opensThread(role: Role | undefined): boolean {
  return role === 'opens-thread' || role === 'forks-thread';
}

/** Whether such a request can change a turn that is running. */
export function actsOnTurn(role: Role | undefined): boolean {
  return role === 'sends-prompt' || role === 'steers-turn' || role === 'interrupts-turn';
}
