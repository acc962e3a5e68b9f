import { matchAt } from '../span.ts';

/** A value as it is written in code, in a config file or on a command line. */
export interface Literal {
  start: number;
  /** As it is spelt, without its quotes. */
  value: string;
  /** Where the text goes on, behind a closing quote. */
  next: number;
  isQuoted: boolean;
}

/** A quote may be escaped, several times over, when the text lies inside JSON or a shell word. */
const OPENING_QUOTE = /(?:[bfruLNR]{1,2}#{0,3}|[@$])?("""|'''|\\{0,7}["'`]|&quot;)|(%[qQ]\()|<!\[CDATA\[/y;
const LONGEST_QUOTED = 8192;
/** White space, a colour code, an escape, a closing tag, or a quote that is not in the middle of a word. */
const BARE_END =
  /[\s\p{Cc}]|\\+(?:[nrt"'`\s]|u00|x1b|$)|<[/b]r?\b|<\/|&quot;|["'`](?![A-Za-z\d])|(?<![A-Za-z\d])["'`]/gu;
/** In `Pwd=abc;Database=d`, `?token=abc&page=2` and `{token:abc,user:x}`, the value ends before the next name. */
const NEXT_NAME =
  /[;,&](?:amp;)?[A-Za-z_][\w-]{0,40}[=:]|;[A-Z][a-z]{1,40}(?![^\s"'])|\\u0026|%26\w{1,40}%3D/;
const END_IN_LIST = new RegExp(`${BARE_END.source}|(?<=[^])(?:${NEXT_NAME.source})`, 'gu');
const BRACKETS: Record<string, string> = { ')': '(', ']': '[', '}': '{', '>': '<' };

/** The quoted literal that starts at a place, if there is one. */
export function readQuoted(text: string, at: number): Literal | undefined {
  const opening = matchAt(OPENING_QUOTE, text, at);
  if (!opening) return undefined;
  const quote = opening[1] ?? (opening[2] ? ')' : ']]>');
  const start = at + opening[0].length;
  const rest = text.slice(start, start + LONGEST_QUOTED);
  for (let end = rest.indexOf(quote); end !== -1; end = rest.indexOf(quote, end + 1)) {
    if (rest[end - 1] === '\\' && rest[end - 2] !== '\\') continue;
    if (rest[end - 1] === '\\' && quote.startsWith('\\')) continue;
    // SQL writes a quote inside a string twice.
    if (quote === "'" && end > 0 && /^''\w/.test(rest.slice(end, end + 3))) {
      end++;
      continue;
    }
    const value = rest.slice(0, end);
    return value.includes('\n')
      ? undefined
      : { start, value, next: start + end + quote.length, isQuoted: true };
  }
  return undefined;
}

/**
 * The word that starts at a place, whatever signs it holds, or its first `most` characters. With `isInList`, it is
 * one of several pairs of a name and a value that no white space need part.
 */
export function readBare(text: string, start: number, isInList: boolean, most = Infinity): Literal {
  const rest = text.slice(start, start + most);
  const length = matchAt(isInList ? END_IN_LIST : BARE_END, rest, 0)?.index ?? rest.length;
  return { start, value: withoutPunctuation(rest.slice(0, length)), next: start + length, isQuoted: false };
}

/** Takes off the end of a sentence or a statement, and brackets that were opened before the word. */
function withoutPunctuation(word: string): string {
  let end = word.length;
  for (; end > 0 && end > word.length - 8; end--) {
    const opening = BRACKETS[word[end - 1]!];
    if (opening ? word.includes(opening) : !',;.'.includes(word[end - 1]!)) break;
  }
  return word.slice(0, end);
}
