import { matchAt } from '../span.ts';
import { readBare, readQuoted, type Literal } from './literal.ts';

/**
 * How closely a literal is tied to a name before it.
 * - `setting`: `NAME=value`, `--name value` or `<name>value`, where no expression can stand.
 * - `assigned`: an operator or a quote ties it, perhaps past a type.
 * - `near`: it only follows, past a call, a comma or a few words.
 */
export type Tie = 'setting' | 'assigned' | 'near';

export interface Candidate extends Literal {
  tie: Tie;
  /** How many words stand between the name and it. */
  distance: number;
  isInList: boolean;
}

/** A word is judged by its start. Reading all of it, for each name inside it, would be quadratic. */
export const LONGEST_CANDIDATE = 200;

const COLOUR = String.raw`(?:\x1b|\\u001b|\\x1b|\\033)\[[\d;]{0,16}[mK]`;
const BLANKS = new RegExp(String.raw`(?:[ \t]{1,200}|\\{1,4}t|${COLOUR}){0,8}`, 'y');
/** A diff puts its sign before each line. */
const LINE_BREAK = /(?:\r?\n|(?:\\{1,4}r)?\\{1,4}n)[+-]?(?=\s|\\)|\r?\n|\\{1,4}n/y;
/** What closes the string, the index or the emphasis that a name stands in. */
const CLOSERS = new RegExp(String.raw`(?:${COLOUR}|\\{0,7}["'\x60]|[\])]|\*\*|&quot;){0,4}`, 'y');
/** An assignment, a comparison or a default, with the mark of YAML or a heredoc for a value on the next line. */
const OPERATOR =
  /(?:[!=]==?|:=|=>|<-|\?=|\|\|=?|\?\?=?|:-(?=[^\s}]{1,200}\})|[:=]|%3D)(?:\*\*(?= )| (?:[|>][+-]?|<<[~-]?'?[A-Z]{2,12}'?)(?=\r?\n|\\n))?/y;
/** `${NAME:-`, after which a shell or Compose has the default. */
const DEFAULT_OF_VARIABLE = /\$\{\w{1,100}:?[-=]/y;
/** Signs that tie nothing, C#'s accessors, and the dashes of a flag such as `--value`. */
const PUNCTUATION =
  /\{ get; (?:\w{3,4}; )?\}|\{(?= ?(?:return )?["'])|[,()[\]<>|&*?!\u2502\u2192]|(?:-{1,80}>?|\.{3,80})(?=\s)|--(?=[a-z]{2,12}[ =])|\\(?=\r?\n)/y;
/** What may follow an `=` at once and still be no part of a value. */
const NO_VALUE_START = /["'`<[\r\n]|\(["']/y;
const WORD = /[\w$.][\w$.@-]{0,100}(?:::\w{1,40}){0,4}/y;
/** `string` in `key: string = …` and in `var key string = …`. */
const TYPE =
  /(?:&(?:'\w+ )?)?[\w.[\]<>?|]{1,60}(?: ?\| ?\w{1,20}| [\w.]{1,20})?(?:(?= {1,40}=[^=>])|(?==\\{0,7}["']))/y;
const OPENS_CALL = /[([](?:[^\n]{0,400}?[)\]]|\s)|<[A-Za-z][\w, ]{0,60}>|\.\w{1,40}\(/y;
/** Another name, so that what follows is not ours. */
const OTHER_NAME = /[\w.-]{1,100}(?::(?=\s|$|\\[nr]|["'])| {0,40}=(?![=\s]*$|=))/my;
const AFTER_OTHER_NAME = /[ \t]{0,8}(?::(?!\/)|=>)/y;
/** The member that holds the value when the name is itself a value: `name: X` and `value: …`, `<key>` and `<string>`. */
const VALUE_AFTER =
  /(?=[\\"'`\]<:,\r\n])(?:(?![{,\s"'<](?:name|key)[\\"']{0,8}\s?[:=>]|\/>|\n\s{0,40}- )[^};]){0,160}?(?:(?:(?<![\w-])value|Value|(?<![\w-])default)[\\"']{0,8}(?= {0,40}[:=])|(?<=<)(?:(?:\w{1,20}-)?value|string)(?=>))/y;
/** The end of a tag that has the name in an attribute, and the value as its text. */
const TAG_END = /["'](?: [\w:-]{1,40}="[^"<>\n]{0,100}"){1,8}(?=>[^<\s])/y;
/** The same with the value first. It matches at the start of the name. */
const VALUE_BEFORE = /(?<=\bvalue["']?()(?:=|: ?)"[^"\n]{1,400}",? {1,8}"?(?:name|key|id)"?(?:=|: ?)")/diy;

const MOST_STEPS = 14;

/** A name, and what the walk from it has passed so far. */
interface Way {
  name: string;
  /** The few characters before the name. */
  before: string;
  /** Whether the name stood in quotes or brackets. */
  isClosed: boolean;
  /** The operators and punctuation since the name or the last word. */
  signs: string;
  distance: number;
  /** Whether one `=`, `:` or `>` is all that stands between the name and here. */
  isTight: boolean;
}

/**
 * Lists the literals that could belong to the name that ends at a place, nearest first. It reads on past quotes,
 * types, operators, calls and a few words, and stops at the end of the statement or at another name.
 */
export function* candidatesAfter(
  text: string,
  name: string,
  nameEnd: number,
  mostWords: number,
): Generator<Candidate> {
  if (text[nameEnd] === '@') return;
  const nameStart = nameEnd - name.length;
  const closed = nameEnd + lengthAt(CLOSERS, text, nameEnd);
  const before = text.slice(Math.max(0, nameStart - 8), nameStart);
  yield* walk(text, closed, { name, before, isClosed: closed > nameEnd }, mostWords);

  const after = lengthAt(VALUE_AFTER, text, nameEnd) || lengthAt(TAG_END, text, nameEnd);
  const member = after > 0 ? nameEnd + after : matchAt(VALUE_BEFORE, text, nameStart)?.indices?.[1]?.[0];
  if (member === undefined) return;
  yield* walk(
    text,
    member,
    { name: 'value', before: text[member] === '>' ? '<' : ' ', isClosed: false },
    mostWords,
  );
}

function* walk(
  text: string,
  from: number,
  { name, before, isClosed }: Pick<Way, 'name' | 'before' | 'isClosed'>,
  mostWords: number,
): Generator<Candidate> {
  const way: Way = { name, before, isClosed, signs: '', distance: 0, isTight: false };
  for (let at = from, step = 0; step < MOST_STEPS && way.distance <= mostWords; step++) {
    const blanks = lengthAt(BLANKS, text, at);
    way.isTight = at === from + 1 && blanks === 0 && /[:=>]/.test(way.signs);
    at += blanks;
    const skipped = skipSign(text, at, way);
    if (skipped === undefined) return;
    at += skipped;
    if (skipped > 0) continue;

    const quoted = readQuoted(text, at);
    if (isOtherName(text, at, quoted, way)) return;
    const wordEnd = at + (quoted ? 0 : lengthAt(WORD, text, at));
    const isCall = wordEnd > at && !startsValue(text, at, way) && lengthAt(OPENS_CALL, text, wordEnd) > 0;
    if (!isCall) {
      const isInList = !/(?:^|\n[+-]?|export )$/.test(before);
      const literal = quoted ?? readBare(text, at, isInList, LONGEST_CANDIDATE);
      yield { ...literal, isInList, distance: way.distance, tie: tieOf(literal, way) };
    }
    // A sentence ends at its full stop, and a statement at any sign that is not known here. A URL has its own rules.
    if (!quoted && (wordEnd === at || text[wordEnd - 1] === '.' || text.startsWith('://', wordEnd))) return;
    at = quoted?.next ?? wordEnd;
    way.distance++;
    way.signs = '';
  }
}

/** Passes an operator, a type, a line break or punctuation, and gives its length. At a statement's end, nothing. */
function skipSign(text: string, at: number, way: Way): number | undefined {
  const { signs, distance, isClosed, isTight } = way;
  const pass = (pattern: RegExp, sign?: string) => {
    const length = lengthAt(pattern, text, at);
    if (length > 0) way.signs += sign ?? text.slice(at, at + length);
    return length;
  };
  if (at >= text.length) return undefined;
  if (lengthAt(LINE_BREAK, text, at) > 0) {
    const goesOn = /[:=(,>|\\-]$|<</.test(signs) && !(signs === '=' && isTight);
    return goesOn ? pass(LINE_BREAK, '\n') : undefined;
  }
  if (startsValue(text, at, way)) return pass(DEFAULT_OF_VARIABLE, ':-');
  const mayBeTyped = distance === 0 && !isClosed && (signs === '' || signs === ':');
  return (
    pass(DEFAULT_OF_VARIABLE, ':-') ||
    pass(OPERATOR) ||
    (mayBeTyped ? pass(TYPE, '') : 0) ||
    (readQuoted(text, at) ? 0 : pass(PUNCTUATION))
  );
}

/** A value may start with any sign when it is glued to its `=` or its tag. */
function startsValue(text: string, at: number, { isTight, signs }: Way): boolean {
  return isTight && signs !== ':' && lengthAt(NO_VALUE_START, text, at) === 0;
}

function isOtherName(
  text: string,
  at: number,
  quoted: Literal | undefined,
  { signs, isTight }: Way,
): boolean {
  if (quoted) return !signs.includes('?') && lengthAt(AFTER_OTHER_NAME, text, quoted.next) > 0;
  const other = isTight ? undefined : matchAt(OTHER_NAME, text, at)?.[0];
  // In `the password for admin: …` the colon still belongs to the name.
  return other !== undefined && !(signs === '' && other.endsWith(':'));
}

function tieOf({ isQuoted }: Literal, { name, before, isClosed, signs, distance, isTight }: Way): Tie {
  if (distance > 0) return 'near';
  const isVariable = /^[A-Z\d_]{3,}$/.test(name);
  const isSetting =
    (signs === '>' && /<(?:\w+:)?$/.test(before)) ||
    (signs === '=' && isTight && (isVariable || /(?:^|[\n;?&.-])$/.test(before) || name.startsWith('-'))) ||
    (/^(?:--|x-)/i.test(name) && /^:?$/.test(signs) && !isClosed) ||
    (signs === '' && isVariable && /(?:ENV|set|setx|setenv) $/.test(before));
  if (isSetting) return 'setting';
  if (/[:=]|%3D|<-|\|\||\?\?/.test(signs)) return /[,([]/.test(signs) ? 'near' : 'assigned';
  // `PASSWORD 'x'`, `setPassword("x")` and `setHeader("X-Api-Key", "x")`.
  const isArgument =
    signs === ',' ? isClosed && /\(\\{0,7}["']$/.test(before) : !isClosed && /^[({]?$/.test(signs);
  return isQuoted && isArgument ? 'assigned' : 'near';
}

function lengthAt(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex - at : 0;
}
