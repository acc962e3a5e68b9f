import { messageOf, TapeError } from '../errors.ts';
import { readText } from '../files.ts';
import { parseJson } from '../wire/json.ts';
import { findSyntaxProblem, jsonLineFinder, lineAt, type LineFinder } from '../wire/json-positions.ts';
import { tomlLineFinder } from './toml-positions.ts';

export interface Parsed {
  file: string;
  value: unknown;
  lineOf: LineFinder;
}

export async function readToml(file: string): Promise<Parsed> {
  const text = readText(file);
  const { parse, TomlError } = await import('smol-toml');
  try {
    return { file, value: parse(text), lineOf: tomlLineFinder(text) };
  } catch (error) {
    // The rest of the message quotes the file, which may hold a secret.
    const cause = messageOf(error).replace(/^Invalid TOML document: |\n[^]*/g, '');
    throw new TapeError('bad-input', `this is not valid TOML: ${cause}`, {
      file,
      line: error instanceof TomlError ? error.line : undefined,
      hint: "Quote every text. A backslash stands for itself only in single quotes, as in 'C:\\tools' or '\\d+'.",
    });
  }
}

export async function readJson(file: string): Promise<Parsed> {
  return readJsonSync(file);
}

export function readJsonSync(file: string): Parsed {
  const text = readText(file);
  try {
    return { file, value: parseJson(text), lineOf: jsonLineFinder(text) };
  } catch (error) {
    if (error instanceof TapeError) throw new TapeError(error.code, error.message, { file });
    const { cause, offset } = findSyntaxProblem(text);
    throw new TapeError('bad-input', `this is not valid JSON: ${cause}`, {
      file,
      line: lineAt(text, offset),
      hint: 'JSON needs double quotes, and allows no comment and no comma after the last element.',
    });
  }
}
