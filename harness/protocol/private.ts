/** The kinds of private value. A placeholder has the kind of the value that it stands for. */
export type PrivateKind = 'path' | 'user' | 'host' | 'platform' | 'email' | 'id' | 'secret';

/** Fields and variables that are private although their names do not say "secret". */
export const PRIVATE_FIELDS = new Map<string, PrivateKind>([
  ['email', 'email'],
  ['userCode', 'secret'],
  ['pairingCode', 'secret'],
  ['manualPairingCode', 'secret'],
  // The remote in a thread's `gitInfo`.
  ['originUrl', 'secret'],
  ['workspaceName', 'id'],
  ['credentialId', 'id'],
  ['creatorName', 'id'],
  ['tracestate', 'id'],
  ['USER', 'user'],
  ['USERNAME', 'user'],
  ['LOGNAME', 'user'],
  ['HOSTNAME', 'host'],
  ['COMPUTERNAME', 'host'],
]);

/** Fields that look like secrets or ids of an account, and are neither. */
export const PUBLIC_FIELDS = new Set(['userAuthorization', 'requestId']);

/** `serverName` is the host's name in these methods. Elsewhere it names an MCP server. */
export const HOST_FIELD = { key: 'serverName', methods: 'remoteControl/', sibling: 'installationId' };

/** A model has a `displayName` too. Beside one of these siblings, the fields are a person's or their device's. */
export const PERSONAL_FIELDS = {
  keys: ['displayName', 'imageUrl'],
  siblings: ['userId', 'accountId', 'deviceModel'],
};

/** Fields whose values are Codex's own words, even for a user named `agent` or a host named `linux`. */
export const VOCABULARY_FIELDS = new Set([
  'activeFlags',
  'approvalPolicy',
  'approvalsReviewer',
  'authMode',
  'authStatus',
  'availableDecisions',
  'decision',
  'effort',
  'environmentId',
  'historyMode',
  'itemsView',
  'kind',
  'method',
  'mode',
  'model',
  'modelProvider',
  'phase',
  'planType',
  'platform',
  'platformFamily',
  'platformOs',
  'reasoningEffort',
  'role',
  'sandbox',
  'scenario',
  'scope',
  'source',
  'status',
  'type',
]);

/** Fields and variables that name a real folder, so that a home at their start gives a user's name. */
export const FOLDER_KEYS = new Set(['cwd', 'cwds', 'codexHome', 'HOME', 'USERPROFILE', 'CODEX_HOME']);

/** Codex addresses its agents as `/root` and `/root/worker`, which are not folders. */
export const AGENT_PATH_FIELDS = new Set(['agentPath', 'agent_path', 'author', 'recipient']);

/** A dotted name inside Codex's config at which a value may be a credential, whatever it is called. */
export const CREDENTIAL_TABLE = /mcp_?server.*\.(?:env|headers)\.|(?<!env_)http_?headers\.|\.query_params\./i;

/** What a thread says of the user's checkout. */
export const CHECKOUT_FIELD = /\.gitInfo\.(?:branch|sha|originUrl)$/;

/** This table maps a header to the name of the variable that holds its value. */
export const VARIABLE_TABLE = 'env_http_headers';

/** The OS, CPU and terminal in `probe/0.147.0 (Debian 12.0.0; x86_64) iTerm.app/3.5 (probe; 0.0.1)`, in two groups. */
export const USER_AGENT_HOST =
  /(; (?:x86|x64|amd64|arm|aarch64|i[36]86|ppc|riscv|s390|unknown)\w{0,8}\)(?<=\/\d{1,3}\.\d{1,4}\.\d{1,4}[\w.+-]{0,40} (\([^;\n]{1,80}); \w{1,16}\))(?: [\w./+-]{1,120}(?= \(|$|\n|\\*"))?)/g;

/** The login that the scripted backend makes up. It belongs to nobody. */
export const MADE_UP_VALUES = new Set([
  'tape@example.test',
  'fake-account',
  'fake-user',
  'fake-access-token',
  'fake-refreshed-token',
]);
