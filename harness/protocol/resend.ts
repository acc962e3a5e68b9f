import type { Frame } from '../wire/frame.ts';
import { stringAt, type Json } from '../wire/json.ts';

// What a re-drive may repeat from a recording. A recording is data, so these are allow lists: nothing here
// starts a program of the recording's choosing, or touches a file outside the stage once paths are remapped.

const METHODS = new Set(
  `initialize initialized
  thread/start thread/resume thread/fork thread/read thread/list thread/loaded/list thread/search
  thread/turns/list thread/items/list thread/items/read thread/archive thread/unarchive thread/delete
  thread/unsubscribe thread/name/set thread/metadata/update thread/settings/update thread/rollback
  thread/revert thread/readState/update
  thread/compact/start thread/goal/get thread/goal/clear thread/queue/list
  thread/backgroundTerminals/clean thread/backgroundTerminals/list threadSection/list
  turn/start turn/steer turn/interrupt review/start
  command/exec command/exec/write command/exec/resize command/exec/terminate
  account/read account/rateLimits/read account/usage/read account/logout getAuthStatus
  model/list modelProvider/list modelProvider/capabilities/read collaborationMode/list permissionProfile/list
  experimentalFeature/list config/read configRequirements/read config/value/write config/batchWrite
  skills/list hooks/list plugin/list plugin/installed app/list app/installed
  mcpServerStatus/list mcpServer/tool/call config/mcpServer/reload
  remoteControl/status/read fuzzyFileSearch`.split(/\s+/),
);

/** The login in which the client holds the tokens. */
export const CLIENT_TOKENS = 'chatgptAuthTokens';

export function mayResend(frame: Frame): boolean {
  // Any other kind of login opens a fixed port or calls out.
  if (frame.method === 'account/login/start')
    return ['apiKey', CLIENT_TOKENS].includes(stringAt(frame, 'params', 'type') ?? '');
  return METHODS.has(stringAt(frame, 'method') ?? '');
}

/** The parameters of `command/exec` that say how its command runs, and not which. */
export const EXEC_PARAMS =
  `cwd processId tty size streamStdin streamStdoutStderr timeoutMs disableTimeout outputBytesCap disableOutputCap
  sandboxPolicy permissionProfile`.split(/\s+/);

/** The model's tools whose recorded arguments are repeated, with those arguments. A command's text never is. */
export const TOOL_ARGUMENTS = new Map([
  ['request_user_input', ['questions', 'autoResolutionMs']],
  ['request_permissions', ['reason', 'permissions']],
  [
    'exec_command',
    [
      'tty',
      'yield_time_ms',
      'max_output_tokens',
      'sandbox_permissions',
      'justification',
      'additional_permissions',
    ],
  ],
]);

const anyOf = (patterns: string[]) => new RegExp(`^(profiles\\.[\\w-]+\\.)?(${patterns.join('|')})$`);

/** Settings that hold the user's own words or addresses. A recording keeps that they were set, and not to what. */
export const PRIVATE_SETTINGS = anyOf([
  'instructions|developer_instructions|compact_prompt',
  'openai_base_url|chatgpt_base_url',
  'model_providers\\.[\\w-]+\\.(base_url|env_key|env_key_instructions|experimental_bearer_token)',
  'permissions\\.[\\w-]+\\.description',
]);

/** Settings whose very names are the user's own. They are repeated from a client's frames, and not kept from a home. */
export const PRIVATELY_NAMED_SETTINGS = anyOf([
  'model_providers\\.[\\w-]+\\.(http_headers|query_params)\\.[\\w-]+',
  'permissions\\.[\\w-]+\\.(filesystem|workspace_roots)\\.([/~]|[A-Za-z]:).*',
]);

const PLAIN_SETTINGS = anyOf([
  'profile|model|model_provider|review_model|service_tier|personality|web_search|forced_login_method',
  'model_(reasoning_effort|reasoning_summary|verbosity|context_window|auto_compact_token_limit(_scope)?)',
  'plan_mode_reasoning_effort|tool_output_token_limit|project_doc_max_bytes|history\\.persistence',
  'thread_unload_delay_secs|background_terminal_max_timeout|mcp_optional_startup_grace_ms|agents\\.max_\\w+',
  'approval_policy(\\.\\w+)*|approvals_reviewer|sandbox_mode|default_permissions',
  'sandbox_workspace_write\\.(network_access|exclude_\\w+)',
  'permissions\\.[\\w-]+\\.(extends|network\\.enabled|(filesystem|workspace_roots)\\..+)',
  'model_providers\\.[\\w-]+\\.(name|wire_api|requires_openai_auth|supports_websockets|\\w+_max_retries|\\w+_timeout_ms)',
]);

const SWITCHES = anyOf([
  '(features|tools)(\\.\\w+)+',
  'include_\\w+|hide_agent_reasoning|show_raw_agent_reasoning|suppress_unstable_features_warning',
]);

/** Features that reach past the stage: to another host, a proxy, a daemon, the key ring or the host's shell profile. */
const FEATURES_THAT_REACH_OUT =
  /features\.(\w*(plugin|proxy|daemon|shell_snapshot|login_shell|browser_use|computer_use|statsig)\w*|apps|(remote|external)_\w+|chronicle|secret_auth_storage|enable_request_compression|unbounded_connection_retries)\b/;

export function mayResendSetting(name: string, value: Json): boolean {
  if (SWITCHES.test(name)) {
    return (
      value === false ||
      ((value === true || typeof value === 'number') && !FEATURES_THAT_REACH_OUT.test(name))
    );
  }
  // Only a text is pointed at our backend.
  if (name.endsWith('base_url') && typeof value !== 'string') return false;
  return [PLAIN_SETTINGS, PRIVATE_SETTINGS, PRIVATELY_NAMED_SETTINGS].some((names) => names.test(name));
}

/** Tables whose keys are names that the user chose, and that frames or other settings refer to. */
export const NAMED_TABLES = ['model_providers', 'permissions', 'profiles'];

/** The provider that Codex uses unless it is told otherwise. */
export const BUILT_IN_PROVIDER = 'openai';

/** The provider of a home that does not retry. In codex-tape 0.1.0 every home had it. */
export const PROVIDER_WITHOUT_RETRIES = 'tape';

/** Flags, and whether each takes a value. `-c`, `--enable` and `--disable` are judged as settings. */
export const FLAGS = new Map<string, boolean>([
  ...['-a', '--ask-for-approval', '-s', '--sandbox', '-m', '--model', '--session-source'].map(
    (flag) => [flag, true] as const,
  ),
  ...['--stdio', '--strict-config', '--analytics-default-enabled', '--full-auto', '--search', '--yolo'].map(
    (flag) => [flag, false] as const,
  ),
  ['--dangerously-bypass-approvals-and-sandbox', false],
]);

/** Whole command lines that only print something. */
export const PROBES =
  /^((app-server )?(-h|--help)|-V|--version|debug models( --bundled)?|login status|features list)$/;
