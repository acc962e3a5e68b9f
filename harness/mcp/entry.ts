import * as z from 'zod';
import { APPROVAL_MODES } from '../protocol/mcp-settings.ts';
import type { Json } from '../wire/json.ts';

const json = z.custom<Json | undefined>();
const texts = z.record(z.string(), z.string());
const names = z.array(z.string());
const mode = z.enum(APPROVAL_MODES);

/** The keys of `[mcp_servers.NAME]` that the acceptance run reads. Codex checks the others. */
export const SERVER_ENTRY = z
  .object({
    command: z.string(),
    args: names,
    cwd: z.string(),
    env: texts,
    env_vars: z.array(z.union([z.string(), z.object({ name: z.string() }).catchall(json)])),
    url: z.url({ protocol: /^https?$/ }),
    bearer_token_env_var: z.string(),
    http_headers: texts,
    env_http_headers: texts,
    http_headers_helper: z.string(),
    enabled: z.boolean(),
    required: z.boolean(),
    startup_timeout_sec: z.number().positive(),
    startup_timeout_ms: z.number().positive(),
    tool_timeout_sec: z.number().positive(),
    enabled_tools: names,
    disabled_tools: names,
    default_tools_approval_mode: mode,
    tools: z.record(z.string(), z.object({ approval_mode: mode.optional() }).catchall(json)),
  })
  .partial()
  .catchall(json);

export type ServerEntry = z.output<typeof SERVER_ENTRY>;

/** The keys that decide which tools the model may use, and on what terms. */
export function rulesOf({
  enabled_tools,
  disabled_tools,
  default_tools_approval_mode,
  tools,
}: ServerEntry): ServerEntry {
  return { enabled_tools, disabled_tools, default_tools_approval_mode, tools };
}

export function forwardedVariables({ env_vars = [] }: ServerEntry): string[] {
  return env_vars.map((variable) => (typeof variable === 'string' ? variable : variable.name));
}

/** The variables whose values Codex puts in HTTP headers. */
export function headerVariables({ bearer_token_env_var, env_http_headers = {} }: ServerEntry): string[] {
  return [bearer_token_env_var ?? [], Object.values(env_http_headers)].flat();
}
