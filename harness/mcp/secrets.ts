import { readJson } from '../config/parse.ts';
import { isOpaque, isPathOrUrl } from '../redact/looks.ts';
import { kindOfName } from '../redact/names.ts';
import { decodePercent, spellingsOf } from '../redact/spellings.ts';
import { mapJson, type Json } from '../wire/json.ts';
import { forwardedVariables, type ServerEntry } from './entry.ts';

const MASK = '[redacted]';
/** Hiding a value such as `1` or `yes` would garble everything. */
const SHORTEST = 4;
/** A word this long is unlikely to be a plain setting. */
const LONG_WORD = /^\S{16,}$/;
const TOKEN_ARGUMENT = /^(?=.*\d)\w[\w-]{15,}$/;

export function isSecretName(name: string): boolean {
  return kindOfName(name) === 'secret' || /(^|[-_])(auth|key)$/i.test(name);
}

/**
 * The credentials of one server, which it may echo in an error, a result or a description. The redactor that
 * every report goes through knows a credential by its look; these are known by where they came from.
 */
export class Secrets {
  readonly #values = new Set<string>();

  constructor(entry: ServerEntry) {
    this.#add(process.env[entry.bearer_token_env_var ?? '']);
    for (const [header, variable] of Object.entries(entry.env_http_headers ?? {})) {
      this.#consider(isSecretName(header) ? header : variable, process.env[variable]);
    }
    for (const variable of forwardedVariables(entry)) this.#consider(variable, process.env[variable]);
    this.#learn([entry.url ?? null, entry.env ?? null, entry.http_headers ?? null, entry.oauth ?? null]);

    // Most arguments are names of packages and files, which a message should keep.
    const words = (entry.args ?? []).flatMap((arg) => arg.split(/(?<=^[\w-]+)(?:=|:(?!\/\/) ?)/));
    for (const [index, word] of words.entries()) {
      const flag = words[index - 1] ?? '';
      const isValue = isSecretName(flag) && !word.startsWith('--');
      if (isValue || word.includes('://') || TOKEN_ARGUMENT.test(word)) this.#consider(flag, word);
    }
  }

  /** Learns from JSON files that may hold tokens. What Codex could not read in one, it has not sent either. */
  async learnFrom(files: string[]): Promise<void> {
    for (const file of files) this.#learn((await readJson(file).catch(() => undefined))?.value as Json);
  }

  hide<T extends Json>(value: T): T {
    const spellings = [...this.#values].flatMap(spellingsOf).sort((a, b) => b.length - a.length);
    const hide = (text: string) => spellings.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
    return mapJson(value, { leaf: (leaf) => (typeof leaf === 'string' ? hide(leaf) : leaf) });
  }

  #learn(table: Json): void {
    mapJson(table, {
      leaf: (value, path) => {
        if (typeof value === 'string') this.#consider(String(path.at(-1)), value);
        return value;
      },
    });
  }

  #consider(name: string, value = ''): void {
    if (value.includes('://') && URL.canParse(value)) {
      const { username, password, pathname, searchParams } = new URL(value);
      this.#add(password || username);
      this.#add(decodePercent(password || username));
      for (const [key, part] of searchParams) this.#consider(key, part);
      for (const part of pathname.split('/')) if (TOKEN_ARGUMENT.test(part)) this.#add(part);
    } else if (isSecretName(name) || isOpaque(value) || (LONG_WORD.test(value) && !isPathOrUrl(value))) {
      this.#add(value);
    }
  }

  #add(value = ''): void {
    const token = value.replace(/^(Bearer|Basic|Token) +/i, '').trim();
    if (token.length >= SHORTEST) this.#values.add(token);
  }
}
