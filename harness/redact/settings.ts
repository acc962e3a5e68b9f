import { CREDENTIAL_TABLE } from '../protocol/private.ts';
import { isOpaque, isPathOrUrl, isPlainSetting, SCHEME } from './looks.ts';
import { isCredentialName } from './names.ts';
import { decodePercent } from './spellings.ts';

// The settings of an MCP server or a provider: its variables, headers, arguments and URL.

/** A word this long is unlikely to be a plain setting. */
const LONG_WORD = /^\S{16,}$/;
const TOKEN = /^(?=.*\d)\w[\w-]{15,}$/;

/** Whether a dotted name in Codex's config leads into a table of credentials, and the value could be one. */
export function isPrivateSetting(name: string, value: string): boolean {
  if (!CREDENTIAL_TABLE.test(name.slice(-400))) return false;
  return (
    !isPlainSetting(value) || isCredentialName(name.slice(name.lastIndexOf('.') + 1).replaceAll('"', ''))
  );
}

/** The parts of a setting's value that a server could use as a credential, and so could echo. */
export function credentialsIn(name: string, value: string): string[] {
  if (value.includes('://') && URL.canParse(value)) {
    const { username, password, pathname, searchParams } = new URL(value);
    return [
      password || username,
      decodePercent(password || username),
      ...[...searchParams].flatMap(([key, part]) => credentialsIn(key, part)),
      ...pathname.split('/').filter((part) => TOKEN.test(part)),
    ];
  }
  const isSecret =
    isCredentialName(name) || isOpaque(value) || (LONG_WORD.test(value) && !isPathOrUrl(value));
  return isSecret ? [value.replace(SCHEME, '').trim()] : [];
}

/** Most arguments are names of packages and files, so fewer of them count. */
export function credentialsInArguments(args: string[]): string[] {
  const words = args.flatMap((arg) => arg.split(/(?<=^[\w-]+)(?:=|:(?!\/\/) ?)/));
  return words.flatMap((word, index) => {
    const flag = words[index - 1] ?? '';
    const isValue = isCredentialName(flag) && !word.startsWith('--');
    return isValue || word.includes('://') || TOKEN.test(word) ? credentialsIn(flag, word) : [];
  });
}
