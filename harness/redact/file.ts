import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { RedactRule } from '../config/config.ts';
import { TapeError } from '../errors.ts';
import { readBlocks, writeText } from '../files.ts';
import type { Finding } from '../findings.ts';
import { readLines, withContent, type SourceLine } from '../recording/read.ts';
import { methodOf } from '../wire/frame.ts';
import { isObject, stringifyJson } from '../wire/json.ts';
import { formatPath } from '../wire/path.ts';
import { Detector } from './detector.ts';
import { Passes, type Hidden, type Leak } from './passes.ts';
import { leakFinding } from './rules.ts';

/** A file with more leaks than this is not mended line by line. */
const MAX_FINDINGS = 1000;

const DESCRIPTIONS: Record<Leak['kind'], string> = {
  secret: 'a secret',
  email: 'an email address',
  id: 'an install, account or trace id',
  path: 'a private path',
  user: 'a user name',
  host: 'a host name',
  platform: 'an OS version, CPU and terminal',
  'host-result': "a real home's or account's data",
};

/** One finding for each kind of leak on each line that `redactFile` would change. None holds the value. */
export function checkFile(file: string, rules: RedactRule[]): Finding[] {
  const { passes, lines, hasLeak } = survey(file, rules);
  if (hasLeak === false) return [];
  const findings: Finding[] = [];
  let further = 0;
  for (const { source, content, leaks } of lines()) {
    if (findings.length >= MAX_FINDINGS) further += Math.sign(leaks.length);
    else {
      for (const { kind, path } of leaks) {
        const keys = path.slice(path[0] === '_sent' ? 1 : 0);
        const place = formatPath(passes.value({ keys }).keys);
        findings.push(
          leakFinding(`leak-${kind}`, {
            message: `${DESCRIPTIONS[kind]} in ${place || 'a key'}`,
            recording: file,
            line: source.entry.line,
            method: methodOf(isObject(content._sent) ? content._sent : content),
            path: place || undefined,
          }),
        );
      }
    }
  }
  const last = findings.at(-1);
  if (last) last.hint = 'Hide these with `codex-tape redact`. Revoke any secret that has been pushed.';
  if (last && further > 0) last.detail = `${further} more lines of this file have leaks.`;
  return findings;
}

/** Writes a redacted copy, which may replace the file, and returns how many lines changed. */
export async function redactFile(file: string, out: string, rules: RedactRule[]): Promise<number> {
  const { lines, hasLeak } = survey(file, rules);
  let changed = 0;
  function* texts(): Generator<string> {
    let written = 0;
    for (const line of lines()) {
      changed += Math.sign(line.leaks.length);
      // Blank lines stay, so that the numbers in a report still fit.
      yield `${'\n'.repeat(line.source.entry.line - written - 1)}${textOf(line)}\n`;
      written = line.source.entry.line;
    }
  }
  if (hasLeak ?? someLeak(lines())) await writeText(out, texts());
  else if (resolve(out) !== resolve(file)) await writeText(out, copyOf(file));
  return changed;
}

/** The lines that `redactFile` would write. */
export function* redactedLines(file: string, rules: RedactRule[]): Generator<SourceLine> {
  for (const line of survey(file, rules).lines()) {
    const { source, content, leaks } = line;
    yield leaks.length === 0
      ? source
      : { entry: withContent(source.entry, content), text: textOf(line), content };
  }
}

/** It learns from the file alone, so that a file is equally clean on every machine. */
function survey(file: string, rules: RedactRule[]) {
  if (existsSync(file) && !statSync(file).isFile()) {
    throw new TapeError('usage', 'cannot read a pipe or a device twice', {
      file,
      hint: 'Save it to a file first.',
    });
  }
  const passes = new Passes(new Detector(rules));
  const found = passes.survey(readLines(file));
  return { passes, hasLeak: found.hasLeak, lines: () => passes.hide(readLines(file), found) };
}

function someLeak(lines: Iterable<Hidden<SourceLine>>): boolean {
  for (const { leaks } of lines) if (leaks.length > 0) return true;
  return false;
}

function* copyOf(file: string): Generator<string> {
  const decoder = new StringDecoder();
  for (const block of readBlocks(file)) yield decoder.write(block);
}

function textOf({ source: { entry, text }, content, leaks }: Hidden<SourceLine>): string {
  return leaks.length === 0 ? text : stringifyJson({ ...content, _t: entry.t });
}
