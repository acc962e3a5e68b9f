import { readJson } from '../config/parse.ts';
import { KnownValues } from '../redact/known-values.ts';
import { isCredentialName } from '../redact/names.ts';
import { credentialsIn, credentialsInArguments } from '../redact/settings.ts';
import { mapJson, type Json } from '../wire/json.ts';
import { forwardedVariables, type ServerEntry } from './entry.ts';

/** A lock file must not depend on the order in which values were met, so they are not numbered. */
const MASK = '[redacted]';

/** Tells the redactor where one server's credentials come from. The server may echo them in any text. */
export class Secrets {
  readonly #known = new KnownValues();

  constructor({
    args = [],
    bearer_token_env_var: bearer = '',
    env_http_headers = {},
    ...entry
  }: ServerEntry) {
    const fromVariable = (name: string, variable = name) => credentialsIn(name, process.env[variable] ?? '');
    this.#known.addCredentials([
      ...fromVariable('token', bearer),
      ...Object.entries(env_http_headers).flatMap(([header, variable]) =>
        fromVariable(isCredentialName(header) ? header : variable, variable),
      ),
      ...forwardedVariables(entry).flatMap((variable) => fromVariable(variable)),
      ...credentialsInArguments(args),
    ]);
    this.#learn([entry.url ?? null, entry.env ?? null, entry.http_headers ?? null, entry.oauth ?? null]);
  }

  /** Learns from JSON files that may hold tokens. What Codex could not read in one, it has not sent either. */
  async learnFrom(files: string[]): Promise<void> {
    for (const file of files) this.#learn((await readJson(file).catch(() => undefined))?.value as Json);
  }

  hide<T extends Json>(value: T): T {
    return mapJson(value, {
      leaf: (leaf) => (typeof leaf === 'string' ? this.#known.mask(leaf, MASK) : leaf),
    });
  }

  #learn(table: Json): void {
    mapJson(table, {
      leaf: (value, path) => {
        if (typeof value === 'string') this.#known.addCredentials(credentialsIn(String(path.at(-1)), value));
        return value;
      },
    });
  }
}
