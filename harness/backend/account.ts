import type { Json, JsonObject } from '../wire/json.ts';

/** How much of one rate limit is used up. */
export interface LimitWindow extends JsonObject {
  usedPercent: number;
  windowMinutes: number;
}

export interface Credits extends JsonObject {
  /** Default: true if they are unlimited or the balance is above zero. */
  hasCredits?: boolean;
  unlimited?: boolean;
  balance?: string | number | null;
}

/** The made-up account that real Codex is logged in to. */
export interface Account extends JsonObject {
  type: 'chatgpt' | 'apiKey' | 'none';
  /** Default: `plus`. */
  plan?: string;
  /** A window that is left out keeps its default, and `null` means that the account has no such limit. */
  limits?: { primary?: LimitWindow | null; secondary?: LimitWindow | null };
  credits?: Credits | null;
}

export const DEFAULT_ACCOUNT: Account = { type: 'chatgpt' };

const ACCOUNT_ID = 'fake-account';
const API_KEY = 'sk-fake-api-key';
const DEFAULT_WINDOWS = [
  { name: 'primary', usedPercent: 12, windowMinutes: 300, resetAt: 1_900_000_000 },
  { name: 'secondary', usedPercent: 3, windowMinutes: 10_080, resetAt: 1_900_500_000 },
] as const;

/** The accounts that one backend serves. Each token ends in its account's number, which tells them apart. */
export class Accounts {
  readonly #all: Account[];

  constructor(first = DEFAULT_ACCOUNT) {
    this.#all = [first];
  }

  /** The `auth.json` of an account. Its refresh date lies ahead, so Codex never renews it unasked. */
  login(account: Account): JsonObject | undefined {
    if (account.type === 'none') return undefined;
    if (account.type === 'apiKey') return { auth_mode: 'apikey', OPENAI_API_KEY: API_KEY };
    if (!this.#all.includes(account)) this.#all.push(account);
    return {
      tokens: { ...this.#tokens(account, 'fake-access'), account_id: ACCOUNT_ID },
      last_refresh: '2099-01-01T00:00:00Z',
    };
  }

  /** Codex reads `account/rateLimits/updated` off each model response. An API key has no such limits. */
  limitHeaders(authorization = ''): Record<string, string> {
    if (authorization.startsWith('Bearer sk-')) return {};
    const account = this.#ownerOf(authorization);
    const headers: Record<string, Json | undefined> = {};
    for (const { name, usedPercent, windowMinutes, resetAt } of windowsOf(account)) {
      headers[`${name}-used-percent`] = usedPercent;
      headers[`${name}-window-minutes`] = windowMinutes;
      headers[`${name}-reset-at`] = resetAt;
    }
    for (const [key, value] of Object.entries(creditsOf(account) ?? {}))
      if (value !== null) headers[`credits-${key.replace('_', '-')}`] = value;
    return Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [`x-codex-${name}`, String(value as string)]),
    );
  }

  /**
   * The answer to a request about the account, or `undefined` where a 404 does no harm.
   * `credentials` is any text that holds the token of the request.
   */
  answer(path: string, host: string, credentials = ''): Json | undefined {
    const account = this.#ownerOf(credentials);
    switch (path) {
      case '/backend-api/wham/usage':
        return usageOf(account);
      case '/backend-api/wham/accounts/check': {
        // 0.177.4 insists on https here, and never connects to it.
        const routing = {
          workspace_backend_origin: `https://${host}`,
          account_routing_override: 'NO_CONSTRAINT',
        };
        return { accounts: [{ id: ACCOUNT_ID, ...routing }] };
      }
      case '/backend-api/wham/profiles/me':
        return { stats: {} };
      case '/oauth/token':
        return this.#tokens(account, 'fake-refreshed');
      // On a business plan Codex asks for the organisation's config, and ignores its own after a 404.
      case '/backend-api/wham/config/bundle':
      case '/oauth/revoke':
        return {};
      default:
        return undefined;
    }
  }

  #ownerOf(credentials: string): Account {
    return this.#all[Number(/fake-\w+-(?:token|renewal)-(\d+)/.exec(credentials)?.[1])] ?? this.#all[0]!;
  }

  #tokens(account: Account, name: string): JsonObject {
    const claims = {
      email: 'tape@example.test',
      'https://api.openai.com/auth': {
        chatgpt_plan_type: planOf(account),
        chatgpt_account_id: ACCOUNT_ID,
        chatgpt_user_id: 'fake-user',
      },
    };
    const parts = [JSON.stringify({ alg: 'none', typ: 'JWT' }), JSON.stringify(claims), 'unsigned'];
    const index = this.#all.indexOf(account);
    const suffix = index === 0 ? '' : `-${index}`;
    return {
      id_token: parts.map((part) => Buffer.from(part).toString('base64url')).join('.'),
      access_token: `${name}-token${suffix}`,
      refresh_token: `${name}-renewal${suffix}`,
    };
  }
}

function planOf({ plan = 'plus' }: Account): string {
  return plan;
}

function windowsOf({ limits }: Account) {
  return DEFAULT_WINDOWS.flatMap((window) =>
    limits?.[window.name] === null ? [] : { ...window, ...limits?.[window.name] },
  );
}

function creditsOf({ credits }: Account): JsonObject | undefined {
  if (!credits) return undefined;
  const { unlimited = false, balance = null, hasCredits = unlimited || Number(balance) > 0 } = credits;
  return { has_credits: hasCredits, unlimited, balance: balance === null ? null : String(balance) };
}

function usageOf(account: Account): JsonObject {
  const windows = windowsOf(account);
  const isReached = windows.some(({ usedPercent }) => usedPercent >= 100);
  const limits: JsonObject = { allowed: !isReached, limit_reached: isReached };
  for (const { name, usedPercent, windowMinutes, resetAt } of windows) {
    limits[`${name}_window`] = {
      // Codex reads a whole number here, and a fraction in the headers.
      used_percent: Math.round(usedPercent),
      limit_window_seconds: windowMinutes * 60,
      reset_after_seconds: 100,
      reset_at: resetAt,
    };
  }
  return { plan_type: planOf(account), rate_limit: limits, credits: creditsOf(account) };
}
