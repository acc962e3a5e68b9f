// What a value looks like, with no regard to where it stands.

/**
 * Accounts and hosts that identify nobody, and names that are everyday words.
 * They are hidden in a home path or a field, and left alone in running text.
 */
const COMMON_WORDS = new Set(
  `admin administrator agent api app app-server application art bill bot box build builder center changeme circleci
  client cloud code coder codespace codex core daemon dashboard data debian default demo deploy desktop dev developer
  development disabled docker drew enabled example false fedora foo frank git github grant guest home host index jenkins
  laptop linux local localhost mac macbook main mark master max may mock name nobody node none null openai page password
  postgres probe production profile project public python ray rob root runner runneradmin sandbox secret server service
  settings someone src staff staging tape temp test tester testing thread tmp token travis true turn ubuntu undefined
  unknown user username users vagrant vscode web wheel will windows work worker workspace www www-data you`.split(
    /\s+/,
  ),
);

export function isCommonWord(word: string): boolean {
  return COMMON_WORDS.has(word.toLowerCase());
}

export function isPathOrUrl(value: string): boolean {
  return /^(?:~?\/(?:[a-z.][a-z\d._-]{0,40}|Users)(?:\/|$)|\.\.?\/|[A-Z]:\\|https?:\/\/)/.test(value);
}

/** What stands before the token in an `Authorization` header. */
export const SCHEME = /^(?:Bearer|Basic|Token) +(?=\S)/i;

/** A long value is judged by its start. */
const SAMPLE = 200;
/** The numbers that are a part of words in code, as in `base64Value`, `Uint8Array`, `ES256` and `types$1.dot`. */
const TECHNICAL_NUMBER =
  /(?<![a-z\d])(?:[A-Z]{1,6}|[A-Za-z][a-z]{0,10})-?(?:8|16|32|64|128|256|384|512|509|25519)(?!\d)|(?:\b|_)(?:v|s|md|sha|oauth|ec|ipv|pkcs|http)\d{1,2}(?!\d)|\$\d(?=\.)|(?:V|S|MD|SHA|Sha|OAuth|PKCS|Pkcs)\d{1,2}(?![\da-z])/g;
/** A date or time, a version, a quantity, a file's name, and a format such as `%20s`. */
const NOT_A_SECRET =
  /^\d{4}-\d\d-\d\d|^[\^~v]?\d+\.\d|^\d+(?:[a-z]{1,2}|min|days?|-bit)$|^[\w./-]+\.(?:json|ya?ml|txt|pem|key|env|[jt]sx?|py|png|jpg|md|html)(?::\d+){0,2}$|^%\d*[a-z]$/;
const RUNS = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

/** Whether a value looks generated or chosen as a secret, and not like a word, a number or an identifier. */
export function isOpaque(value: string): boolean {
  if (value.length < 6 || /\s/.test(value) || isPathOrUrl(value)) return false;
  const sample = value.slice(0, SAMPLE);
  if (!/[a-z]/i.test(sample) || NOT_A_SECRET.test(sample)) return false;
  return /\d|[a-z][!@#$%^&*+~]+[a-z]/i.test(sample.replace(TECHNICAL_NUMBER, '')) || changesOften(sample);
}

/** Whether a value is too irregular for a word with a number, such as `hunter2` or `column12`. */
export function isRandom(value: string): boolean {
  if (value.length < 8 || !isOpaque(value)) return false;
  const sample = value.slice(0, SAMPLE);
  return (
    /\d[a-z]+\d|[a-z]\d+[a-z]+[A-Z\d]|\d[A-Z]+[a-z\d]*\d|\w[!@#$%^&*]\w*\d/.test(sample) ||
    changesOften(sample)
  );
}

/** Whether a value was made to pass a rule for passwords, as `Winter2024` and `hunter2!` were. */
export function isPasswordLike(value: string): boolean {
  return (
    isOpaque(value) &&
    /^[A-Z][a-z]{2,20}[_-]?\d{2,6}$|^\w{4,40}\d[!@#$%^&*?]{1,3}$|^[A-Za-z]{3,20}[!@#$%&*]\d{1,6}$/.test(value)
  );
}

/** The words of an identifier are longer than the runs of one case in a generated text. */
function changesOften(sample: string): boolean {
  const runs = sample.match(RUNS)?.length ?? 0;
  return runs >= 5 && sample.length / runs < 2.8;
}

/** Whether a value is a short word or number, or a few of them, such as `readonly`, `8080` or `eu-west-1`. */
export function isPlainSetting(value: string): boolean {
  const parts = value.slice(0, SAMPLE).split(/[-_., ]/);
  return (
    value.length <= (parts.length > 2 || /\d/.test(value) ? 12 : 20) &&
    parts.every((part) => /^(?:[A-Za-z][a-z]{0,13}|[A-Z]{1,14}|[a-z]?\d{0,5})$/.test(part))
  );
}

const SENTENCE_WORD =
  /\b(?:an?|and|are|at|be|cannot|does|for|has|here|if|in|is|must|no|not|of|or|please|should|the|this|too?|used|was|with|your)\b|passw|token|secret|[.:?]$/i;

/** Whether a text with spaces is a sentence or a label, and not a pass phrase. */
export function isProse(value: string): boolean {
  return /\s/.test(value) && SENTENCE_WORD.test(value.slice(0, SAMPLE));
}
