import { ACCOUNT } from '../../backend/account-file.ts';
import { DEFAULT_ACCOUNT, type Account } from '../../backend/account.ts';
import type { Message } from '../../conversation/model.ts';
import { PROVIDER_WITHOUT_RETRIES } from '../../protocol/resend.ts';
import type { Meta, Recording } from '../../recording/format.ts';
import type { Frame } from '../../wire/frame.ts';
import { stringAt, valueAt } from '../../wire/json.ts';
import { objectAt } from './item-steps.ts';

/** The account that the recording has kept, or else the one that its frames suggest. */
export function accountOf(meta: Meta, messages: Message[]): Account {
  const kept = ACCOUNT.safeParse(valueAt(meta, 'setup', 'account') ?? meta.account);
  if (kept.success) return kept.data as Account;
  if (meta.setup !== undefined && !meta.live) return DEFAULT_ACCOUNT;

  const end = messages.find(({ role }) => role === 'turn-completed');
  const read = messages.find(({ role, kind }) => role === 'reads-account' && kind === 'response');
  const account = valueAt(read?.entry.frame, 'result', 'account');
  const isLoggedOut = end
    ? /\b401\b/.test(stringAt(end.entry.frame, 'params', 'turn', 'error', 'message') ?? '')
    : account === null;
  if (isLoggedOut) return { type: 'none' };
  return stringAt(account, 'type') === 'apiKey' ? { type: 'apiKey' } : DEFAULT_ACCOUNT;
}

/** Whether Codex ran on the provider that gives up at the first failure, as it always did in codex-tape 0.1.0. */
export function ranWithoutRetries({ processes }: Recording): boolean {
  const providerIn = ({ result }: Frame) =>
    stringAt(result, 'modelProvider') ?? stringAt(result, 'config', 'model_provider');
  return processes.some(({ entries }) =>
    entries.some((entry) => entry.kind === 'server' && providerIn(entry.frame) === PROVIDER_WITHOUT_RETRIES),
  );
}

const SANDBOX_MODES = new Map([
  ['workspaceWrite', 'workspace-write'],
  ['dangerFullAccess', 'danger-full-access'],
]);

/** Whether the frames were shaped by a config that the recording has not kept, such as that of somebody's real home. */
export function hasUnknownConfig({ format, live, home, setup }: Meta): boolean {
  return setup === undefined && (format === undefined || live === true || home === true);
}

/** What such a config decided shows only in the response to `thread/start`, so the request is made to ask for it. */
export function withHostDefaults(frame: Frame, result: Frame['result']): Frame {
  const params = objectAt(frame, 'params');
  const policy = stringAt(result, 'approvalPolicy');
  const sandbox = params.permissions
    ? undefined
    : SANDBOX_MODES.get(stringAt(result, 'sandbox', 'type') ?? '');
  const approvalPolicy = params.approvalPolicy ?? (policy === 'on-request' ? undefined : policy);
  return { ...frame, params: { ...params, approvalPolicy, sandbox: params.sandbox ?? sandbox } };
}
