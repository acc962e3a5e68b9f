import { REDUCED_TEXT } from '../protocol/placeholders.ts';
import { PRIVATE_FIELDS, PUBLIC_FIELDS, type PrivateKind } from '../protocol/private.ts';

// What the name of a field, variable, header or flag says about its value. The patterns are matched against the
// name in snake case: `x-api-key` and `xApiKey` both read `x_api_key`.

const SECRET =
  /(?:token|secret|passw(?:or)?d|passphrase|credentials?|authorization|cookie|(?:api|access|account|private|secret|signing|encryption|license|master|subscription)_?keys?|secret_key_base|access_key_id)(?:_?\d+|_value)?$/;
const SECRET_VARIABLE = /_(?:KEY|PAT|PASS|PWD|AUTH|DSN)$|(?:^|_)(?:SECRET|PASSWORD|TOKEN)_/;
const NOT_SECRET =
  /(?:page|next|continuation|cancel|cancellation|progress|sync|start|stop|end|[eb]os|pad|unk|public_key)_?token$|(?:public|sort|cache|primary|foreign|partition|idempotency)_key$|_(?:file|path|dir|url|uri|name|var|env|type|mode|limit|length|size|count|budget|ttl|(?<!access_key_|(?:^|role_)secret_)id|override|endpoint|header|prefix)$/;
const ID =
  /(?:^|_)(?:installation|install|account|account_user|user|organization|org|chatgpt_workspace|trace|x_request|oai_request|device|machine)_id$|^(?:cf_ray|traceparent|openai_organization|openai_project)$/;
const PASSWORD =
  /(?:passw(?:or)?d|pass_?(?:phrase|code)|[a-z]_(?:pass|pwd?|pin)|(?:store|key|require|db|root|admin|user|ssh)pass|[a-z]{2}(?<!old|get)pwd?|masterauth|secure_string)(?:_?\d+|_value)?$/;
const TELLING_WORD =
  /token|secret|passw|cred(?:s|ential)|(?:^|_)(?:(?:api|app|auth)?keys?|auth|pass|pwd?|psk|pat|jwt|bearer|salt|community|hmac)(?:_|\d|$)/;

const LONGEST_NAME = 200;

/** What a field or a variable of this name holds, if that is private. */
export function kindOfName(name: string): PrivateKind | undefined {
  if (name.length > LONGEST_NAME || isPublicName(name)) return undefined;
  const listed = PRIVATE_FIELDS.get(name);
  if (listed) return listed;
  const snake = toSnakeCase(name);
  if (ID.test(snake)) return 'id';
  return (SECRET.test(snake) || SECRET_VARIABLE.test(name)) && !NOT_SECRET.test(snake) ? 'secret' : undefined;
}

/**
 * How much a name in running text promises. People choose plain words for a `password`. A `secret` is seldom a short
 * word. A `vague` name, such as `pass`, `auth` or `stripeKey`, has other meanings, and a lone `key` mostly has.
 */
export type NameClass = 'password' | 'secret' | 'vague' | 'key' | 'id';

export function classOfName(name: string): NameClass | undefined {
  if (isPublicName(name)) return undefined;
  const snake = toSnakeCase(name).replace(/^_+|_+$/g, '');
  if (ID.test(snake) || /^request[ -]id$/i.test(name)) return 'id';
  if (NOT_SECRET.test(snake)) return undefined;
  if (PASSWORD.test(snake)) return 'password';
  if (SECRET.test(snake) && snake !== 'token') return 'secret';
  if (/^keys?$/.test(snake)) return 'key';
  return TELLING_WORD.test(snake) || SECRET_VARIABLE.test(name) ? 'vague' : undefined;
}

export function isSecretVariable(name: string): boolean {
  return kindOfName(name) === 'secret' || classOfName(name) === 'password';
}

/** Whether a header or a server's variable is named like a credential. Few of those are called `key` for nothing. */
export function isCredentialName(name: string): boolean {
  return isSecretVariable(name) || /(?:^|[-_])(?:auth|key|login|pass|pwd|pat|jwt|psk)$/i.test(name);
}

export function toSnakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[-. ]/g, '_')
    .toLowerCase();
}

/** The placeholder of a secret is not the name of another. */
function isPublicName(name: string): boolean {
  return PUBLIC_FIELDS.has(name) || name.includes(`${REDUCED_TEXT}-secret-`);
}
