import type * as Jsonc from 'jsonc-parser';
import type { Path } from './path.ts';

/** Positions are only needed to explain a mistake, so the parser that keeps them is loaded on first use. */
function parser(): typeof Jsonc {
  return process.getBuiltinModule('node:module').createRequire(import.meta.url)(
    'jsonc-parser',
  ) as typeof Jsonc;
}

/** Finds the line on which a path is written or, where the path is missing, that of its nearest parent. */
export type LineFinder = (path: Path) => number | undefined;

export function jsonLineFinder(text: string): LineFinder {
  let root: Jsonc.Node | undefined;
  return function lineOf(path) {
    if (path.length === 0) return undefined;
    root ??= parser().parseTree(text);
    const node = root && parser().findNodeAtLocation(root, [...path]);
    if (!node) return lineOf(path.slice(0, -1));
    return lineAt(text, (node.parent?.type === 'property' ? node.parent : node).offset);
  };
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

export interface SyntaxProblem {
  /** Unlike the message of `JSON.parse`, this never quotes the text, which may hold a secret. */
  cause: string;
  offset: number;
  /** The text is valid as far as it goes. */
  isCutOff: boolean;
}

const CAUSES: Partial<Record<ReturnType<typeof Jsonc.printParseErrorCode>, string>> = {
  PropertyNameExpected: 'expected a key in double quotes',
  ValueExpected: 'expected a value',
  ColonExpected: 'expected a colon',
  CommaExpected: 'expected a comma',
  EndOfFileExpected: 'more follows the value',
  InvalidCommentToken: 'unexpected comment',
  UnexpectedEndOfString: 'a string is not closed',
  InvalidUnicode: 'a string has a bad \\u escape',
  InvalidEscapeCharacter: 'a string has a backslash that is not doubled',
  InvalidCharacter: 'a string holds a control character',
};

/** What the parser calls a string, number or word that stops in its middle. */
const UNFINISHED_TOKEN = /^UnexpectedEndOf|^InvalidSymbol$/;

/** The first mistake in a text that `JSON.parse` refuses. */
export function findSyntaxProblem(text: string): SyntaxProblem {
  const content = text.trimEnd();
  const errors: Jsonc.ParseError[] = [];
  parser().parse(content, errors, { disallowComments: true });
  const [first] = errors;
  if (!first) return { cause: 'unexpected character', offset: content.length, isCutOff: false };
  const { error, offset, length } = first;
  const code = parser().printParseErrorCode(error);
  const isLastToken = offset + length === content.length;
  const isCutOff = isLastToken && (length === 0 || (UNFINISHED_TOKEN.test(code) && errors.length > 1));
  return {
    cause: isCutOff ? 'it ends too early' : (CAUSES[code] ?? 'unexpected character'),
    offset,
    isCutOff,
  };
}
