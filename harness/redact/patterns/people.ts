import { isMasked } from '../../protocol/placeholders.ts';
import { isCommonWord } from '../looks.ts';
import { eachMatch, matchAt, spanAt, type Span } from '../span.ts';
import { decodePercent } from '../spellings.ts';

/** Email addresses, the names beside them, and the owners of files. */
export function findPeople(text: string, found: Span[]): void {
  findEmails(text, found);
  findOwners(text, found);
}

// The search starts at the `@`, since every word could start the part before it.
const DOMAIN = /(?:@|%40|%2540|\\u0040)((?:[a-z\d\u00c0-\u024f-]{1,63}\.){1,8}[a-z]{2,24})(?![a-z\d(])/gi;
const MAILBOX = /(?<=((?:[\w.+\u00c0-\u024f-]|%2B|(?<=\bo)'){1,64}))/iy;
/** What the search for a mailbox takes along from an escape or a mark before it. */
const LEAD =
  /(?<=\\)(?:[nrt]|u[\da-f]{4})[.+-]{0,8}|(?<=%)[\da-f]{2}|(?<=\[[\d;]{0,16})\d{0,3}m(?<=(?:\\u001b|\p{Cc})\[[\d;]{0,16}m)|[.+-]{1,64}/iuy;
const IN_URL = /(?<=:(?:\\{0,2}\/){2}[^\s/?#"']{0,256})/y;
/** `logo@2x.png`, `pkg@1.2.3-beta.rc`, `getty@tty1.service`, `x@self.weight`, `W@x.data` */
const NOT_A_DOMAIN =
  /^v?\d+\.\d|^(?:self|this)\.|^\w\.\w{4,}$|\.(?:png|jpe?g|gif|svg|webp|avif|[cm]?js|tsx?|jsx|json|css|html|patch|tgz|zip|txt|service|socket|data|weight|[A-Z][a-z]+)$/;
/** RFC 2606 reserves these domains, so an address there is nobody's. */
const EXAMPLE_DOMAIN = /(?:[@.]example\.(?:com|net|org)|\.(?:example|test|invalid|localhost))$/i;

export function isExampleAddress(address: string): boolean {
  return EXAMPLE_DOMAIN.test(address.slice(-20));
}

function findEmails(text: string, found: Span[]): void {
  eachMatch(DOMAIN, text, ({ 0: tail, 1: domain = '', index }) => {
    if (NOT_A_DOMAIN.test(domain)) return;
    let start = index - (matchAt(MAILBOX, text, index)?.[1]?.length ?? 0);
    start += matchAt(LEAD, text, start)?.[0].length ?? 0;
    const [mailbox, end] = [text.slice(start, index), index + tail.length];
    if (mailbox === '' || mailbox === 'git' || (tail.startsWith('@') && matchAt(IN_URL, text, index))) return;
    const value = `${decodePercent(mailbox)}@${domain}`.toLowerCase();
    if (isExampleAddress(value) && !isMasked(value)) return;
    found.push({ start, end, kind: 'email', value, basis: 'guess' });
    findAuthor(text, start, end, found);
  });
}

const NAME_WORD = String.raw`(?<![\p{L}\d\\-])[\p{Lu}\p{Lo}][\p{L}\p{M}'’.-]{0,30}`;
const FULL_NAME = String.raw`${NAME_WORD}(?:,? (?:(?:van|von|der?|den|d[aiu]|la|bin|al) ){0,2}${NAME_WORD}){1,3}`;
const NAME_MEMBER = String.raw`name[\\"']{0,8} ?[:= ] ?[\\"']{0,8}([^\n"\\,<>=:{}]{2,60}?)[\\"']{0,8}`;
const NAME_BEFORE = new RegExp(
  `(?<=${[
    // `Author: dana m <…>`, where the name is all that stands between a label or a quote and the address.
    String.raw`(?:(?:[Aa]uthor|[Cc]ommit(?:ter)?|-[Bb]y|From|To|Cc|Maintainer|Tagger):? {1,20}|["'=\t])(?!\s)([\p{L}\p{M}\d'’._ -]{2,60}?) (?:<|&lt;)`,
    String.raw`(?:(${FULL_NAME})(?:["']? [<(]|,? |[\t|,;])|(${NAME_WORD}) <)(?:mailto:)?`,
    // `name = "Dana", email = "…"`, and what `git config` prints.
    String.raw`${NAME_MEMBER}(?:[,;]|\\n|\s){1,40}(?:git config (?:--\w{1,10} )?)?[\\"']{0,8}[\w.]{0,20}[Ee]mail[\\"']{0,8} ?[:= ] ?[\\"']{0,8}`,
  ].join('|')})`,
  'duy',
);
const NAME_AFTER = new RegExp(
  String.raw`[\\"']{0,8}(?:[,;]|\\n|\s){1,40}(?:git config (?:--\w{1,10} )?)?[\\"']{0,8}(?:user\.)?${NAME_MEMBER}(?=$|[\n\r,}]| \}|\\n)`,
  'duy',
);

/** The name that stands beside an address. */
function findAuthor(text: string, start: number, end: number, found: Span[]): void {
  const match = matchAt(NAME_BEFORE, text, start) ?? matchAt(NAME_AFTER, text, end);
  const place = match?.indices?.slice(1).find(Boolean);
  const name = place && text.slice(...place);
  if (name && !isCommonWord(name)) found.push(spanAt(place[0], name, 'user'));
}

/** A line of `ls -l`, from the end of its mode to its size, and of `tar tv`. */
const LISTING =
  /[r-][w-][xtT-](?<=[-dlcbps][r-][w-][xsS-][r-][w-][xsS-]...)[@+.]? {1,8}(?:\d{1,6} {1,8}([\w.$\\-]{1,64}) {1,40}(?:([\w.$\\-]{1,64}) {1,40})?|([\w.-]{1,64})\/([\w.-]{1,64}) {1,40})\d/dg;

function findOwners(text: string, found: Span[]): void {
  eachMatch(LISTING, text, ({ indices }) => {
    for (const place of indices!.slice(1).filter((group) => group !== undefined)) {
      const name = text.slice(...place);
      if (!isCommonWord(name) && !/^[\d_]/.test(name)) found.push(spanAt(place[0], name, 'user'));
    }
  });
}
