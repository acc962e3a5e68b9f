import { isOpaque } from '../names.ts';
import { eachMatch, encodedSpanAt, matchAt, type Span } from '../span.ts';
import { decodePercent } from '../spellings.ts';

const URL_CREDENTIALS = /:(?:\\{0,2}\/){2}([^\s/\\?#"'`<>]{1,2048})@/g;

/** The user and password in `https://user:password@host`, or a token in their place. */
export function findUrlCredentials(text: string, found: Span[]): void {
  if (!text.includes('@')) return;
  eachMatch(URL_CREDENTIALS, text, ({ 0: whole, 1: credentials = '', index }) => {
    const start = index + whole.length - credentials.length - 1;
    const [user = ''] = credentials.split(':', 1);
    const password = credentials.slice(user.length + 1);
    if (/[{}[\]]|:\$[A-Z_]+$|:%s$/.test(credentials) || (!password && user.length < 12)) return;
    if (user) found.push(encodedSpanAt(start, user, isOpaque(user) ? 'guess' : 'setting'));
    if (password) found.push(encodedSpanAt(start + user.length + 1, password));
  });
}

// The search starts at the `@`, since every word could start the part before it.
const DOMAIN = /(?:@|%40|%2540|\\u0040)((?:[a-z\d\u00c0-\u024f-]{1,63}\.){1,8}[a-z]{2,24})(?![a-z\d(])/gi;
const MAILBOX = /(?<=((?:[\w.+\u00c0-\u024f-]|%2B|(?<=\bo)'){1,64}))/iy;
/** What the search for a mailbox takes along from an escape or a mark before it. */
const LEAD =
  /(?<=\\)(?:[nrt]|u[\da-f]{4})[.+-]{0,8}|(?<=%)[\da-f]{2}|(?<=\[[\d;]{0,16})\d{0,3}m(?<=(?:\\u001b|\p{Cc})\[[\d;]{0,16}m)|[.+-]{1,64}/iuy;
const IN_URL = /(?<=:(?:\\{0,2}\/){2}[^\s/?#"']{0,256})/y;
/** `logo@2x.png`, `pkg@1.2.3-beta.rc`, `getty@tty1.service`, `x@self.weight` */
const NOT_A_DOMAIN =
  /^v?\d+\.\d|^(?:self|this)\.|\.(?:png|jpe?g|gif|svg|webp|avif|[cm]?js|tsx?|jsx|json|css|html|patch|tgz|zip|txt|service|socket|[A-Z][a-z]+)$/;

export function findEmails(text: string, found: Span[]): void {
  eachMatch(DOMAIN, text, ({ 0: tail, 1: domain = '', index }) => {
    if (NOT_A_DOMAIN.test(domain)) return;
    let start = index - (matchAt(MAILBOX, text, index)?.[1]?.length ?? 0);
    start += matchAt(LEAD, text, start)?.[0].length ?? 0;
    const mailbox = text.slice(start, index);
    if (mailbox === '' || mailbox === 'git' || (tail.startsWith('@') && matchAt(IN_URL, text, index))) return;
    const value = `${decodePercent(mailbox)}@${domain}`.toLowerCase();
    found.push({ start, end: index + tail.length, kind: 'email', value, basis: 'guess' });
  });
}
