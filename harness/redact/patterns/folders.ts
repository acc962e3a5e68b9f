import { isPlaceholderPath, TEMP } from '../../protocol/placeholders.ts';
import { eachMatch, matchAt, startsWord, type Span } from '../span.ts';
import { decodePercent } from '../spellings.ts';

/** A separator on any system, as it is written in text, in nested JSON or in a URL. */
const S = String.raw`(?:\\{0,3}/|\\{1,8}|%(?:25)?(?:2[Ff]|5[Cc]))`;
const DRIVE = String.raw`[A-Za-z](?::|%3[Aa])`;
const LETTER = String.raw`(?:[\w\u0080-\u1fff\u3040-\ud7ff-]|\.(?=\w)|%[89A-Fa-f][\dA-Fa-f]|\\u[\da-f]{4})`;
const NAME = String.raw`${LETTER}{1,64}(?:(?: |%20)[A-Z]${LETTER}{1,40}(?=${S}))?`;

// The search starts at a folder's name and looks back for the separator, which is far more common.
const FOLDER = new RegExp(
  [
    String.raw`(?:home|Users|users(?<=:${S}users))${S}(?<user>${NAME})`,
    String.raw`(?<temp>folders(?<=var${S}folders)${S}[\w+-]{2}${S}[\w+-]{6,40}(?:${S}[TC0](?!\w))?)`,
    String.raw`(?:workspace|codex-home|tmp)(?:-\d{1,9})?(?![\w-])`,
  ].join('|'),
  'g',
);
const ROOT = new RegExp(
  String.raw`(?<=((?:${S}(?:private|var|export|mnt|[a-z](?<!\\[nrt]))){0,2}${S}))`,
  'y',
);
const SEPARATOR = new RegExp(S);
const AFTER_DRIVE = new RegExp(String.raw`(?<=(?<![A-Za-z])(${DRIVE})|%2[Ff](${DRIVE}))`, 'y');
const STARTS_WITH_DRIVE = new RegExp(`^${DRIVE}`);
const AFTER_FLAG = /(?<=(?:^|\s)-[A-Za-z])/y;
/** Shared folders, the routes of a web app and its files. */
const NOT_A_USER =
  /^(?:Shared|Public|Default|linuxbrew|\d+|about|dashboard|index|login|profile|settings)$|^\.|\.(?:html?|[jt]sx?|vue|php|css|json|md|png|svg)$/;

/** Anyone's home, the temporary folder of macOS, and the folders that stand in for private ones. */
export function findFolders(text: string, found: Span[]): void {
  eachMatch(FOLDER, text, ({ 0: match, index, groups: { user, temp } = {} }) => {
    const root = matchAt(ROOT, text, index)?.[1];
    const at = index - (root?.length ?? 0);
    // A placeholder counts after any sign, as in `$(pwd)/workspace`, since replay could take it for one there.
    const isPlaceholder =
      temp === undefined && /^(?:user(?:-\d+)?)?$/.test(user ?? '') && !/^users/i.test(match);
    const start =
      root === undefined
        ? undefined
        : (startOfPath(text, at) ?? (isPlaceholder && startsWord(text, at) ? at : undefined));
    if (start === undefined || (user !== undefined && NOT_A_USER.test(user))) {
      FOLDER.lastIndex = index + 1;
      return;
    }
    const place = { start, end: index + match.length, kind: 'path' } as const;
    if (temp !== undefined) found.push({ ...place, value: TEMP, basis: 'guess' });
    else if (user !== undefined) {
      const value = `/home/${decodeName(user)}`;
      found.push({ ...place, value, basis: isPlaceholderPath(value) ? 'placeholder' : 'guess' });
    } else if (!/[a-z]{3}/.test(root!)) found.push({ ...place, value: `/${match}`, basis: 'placeholder' });
  });
}

/** Where a path whose first separator is at `index` starts, drive included. Nowhere, in the middle of another. */
export function startOfPath(text: string, index: number): number | undefined {
  const drive = matchAt(AFTER_DRIVE, text, index);
  if (drive) return index - (drive[1] ?? drive[2]!).length;
  const isRelative = /[.~@*})]/.test(text[index - 1] ?? '') && text.slice(index - 3, index) !== '...';
  return (startsWord(text, index) && !isRelative) || matchAt(AFTER_FLAG, text, index) ? index : undefined;
}

/** A folder with forward slashes, and without its drive, a closing slash or the `/private` of macOS. */
export function toPosix(folder: string): string {
  const parts = folder.replace(/^(?:\\\\\?\\)?[A-Za-z]:/, '').split(/[\\/]/);
  return `/${parts.filter(Boolean).join('/')}`.replace(/^\/private(?=\/(?:tmp|var)\b)/, '');
}

/** Writes a placeholder with the drive and the separators of the path that it replaces. */
export function respell(placeholder: string, original: string): string {
  const drive = (placeholder.startsWith('/') && STARTS_WITH_DRIVE.exec(original)?.[0]) || '';
  return drive + placeholder.replaceAll('/', SEPARATOR.exec(original)?.[0] ?? '/');
}

function decodeName(name: string): string {
  return decodePercent(name)
    .replace(/\\u([\da-f]{4})/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .normalize();
}
