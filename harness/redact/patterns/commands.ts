import { isRandom } from '../looks.ts';
import { eachMatch, spanAt, type Span } from '../span.ts';
import { readBare, readQuoted } from './literal.ts';

/** A flag that has a password behind it. It means something else to every other program. */
const FLAGS: [programs: string, flag: string, gap: string][] = [
  [String.raw`mysql\w{0,8}|mariadb|7z`, 'p', String.raw`(?=\S)`],
  [String.raw`sshpass|mongo\w{0,8}|login|cqlsh`, 'p', ' ?'],
  ['sqlcmd|bcp|zip|mosquitto_[ps]ub|ipmitool', 'P', ' ?'],
  ['redis-cli', 'a', ' '],
  ['ldap[a-z]{3,6}', 'w', ' ?'],
  ['curl|smbclient', '(?:[uU]|-user|-proxy-user)', String.raw`[ =]?['"]?[\w.@\\-]{1,100}[:%]`],
];
const ARGUMENTS = String.raw`\b(?:[^\n|;&]|\\\n){0,400}?`;

// The search starts at the dash and looks back for the program, which is far quicker than the other way round.
const AFTER_FLAG = new RegExp(
  `-(?:${FLAGS.map(([programs, flag, gap]) => `${flag}(?<=(?:${programs})${ARGUMENTS} -${flag})${gap}`).join('|')})`,
  'g',
);

const AFTER_WORDS = new RegExp(
  [
    String.raw`htpasswd -(?=\w{0,4}b)(?:\w{0,4}n\w{0,4}|\w{1,8} \S{1,200}) \S{1,100} `,
    String.raw`echo (?:-n )?(?:['"]?\w{1,32}:)?(?=[^\n|]{1,200}\| ?(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,200}--(?:password-stdin|with-token)))`,
    String.raw`IDENTIFIED (?:WITH \w{1,40} )?BY |identified (?:with \w{1,40} )?by (?=')`,
    String.raw`net user \S{1,100} (?![/*])`,
    // A line of `.pgpass`, and one of `.netrc`.
    String.raw`:5432:[\w*-]{1,64}:[\w*-]{1,64}:`,
    String.raw`login \S{1,100}\s{1,40}password `,
  ].join('|'),
  'g',
);

/** Passwords that are known by their place in a command. */
export function findCommandPasswords(text: string, found: Span[]): void {
  for (const before of [AFTER_FLAG, AFTER_WORDS]) {
    eachMatch(before, text, () => {
      const at = before.lastIndex;
      const { start, value, next } = readQuoted(text, at) ?? readBare(text, at, false);
      before.lastIndex = next;
      if (value.length >= 3 && (!/^[$<{%-]/.test(value) || isRandom(value)))
        found.push(spanAt(start, value, 'secret'));
    });
  }
}
