import { stripVTControlCharacters } from 'node:util';
import type { MetaEntry, NoteEntry } from '../../recording/format.ts';
import { stringifyJson, type Json } from '../../wire/json.ts';
import type { Row } from './row.ts';

export function processRow({ meta, line }: MetaEntry, number: number): Row {
  const command = meta.cmd ? `: ${meta.cmd.join(' ')}` : '';
  const release = meta.codex === undefined ? '' : ` (Codex ${meta.codex})`;
  return { kind: 'process', line, method: '', text: `process ${number}${command}${release}`, sources: [] };
}

export function noteRow({ note, line, t }: NoteEntry): Row {
  const { step, ...rest } = note;
  // Codex colours its log even in a pipe.
  const fields = Object.entries(rest).map(
    ([key, value]) => `${key}: ${stripVTControlCharacters(plain(value))}`,
  );
  const text = (step === undefined ? fields : [step, ...fields]).join('  ');
  const tone = note.exit || note.signal ? 'error' : undefined;
  return { kind: step === undefined ? 'note' : 'step', line, t, method: '', text, tone, sources: [] };
}

function plain(value: Json | undefined): string {
  return typeof value === 'string' ? value : stringifyJson(value ?? null);
}
