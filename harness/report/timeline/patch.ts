import { printableLines } from '../terminal.ts';

export interface PatchLine {
  kind: 'file' | 'hunk' | 'added' | 'removed' | 'context';
  text: string;
}

const KINDS: Record<string, PatchLine['kind']> = {
  '+': 'added',
  '-': 'removed',
  '@': 'hunk',
  ' ': 'context',
};

/** The printable lines of a unified diff, each with what it is. */
export function linesOfPatch(patch: string): PatchLine[] {
  const lines = printableLines(patch);
  // A removed line may start with two dashes of its own, so only the pair of lines names a file.
  const namesFile = (index: number) =>
    lines[index]?.startsWith('--- ') && lines[index + 1]?.startsWith('+++ ');
  return lines.map((text, index) => ({
    kind: namesFile(index) || namesFile(index - 1) ? 'file' : (KINDS[text[0] ?? ' '] ?? 'file'),
    text,
  }));
}

/** `+3 -1`. */
export function sizeOfPatch(patch: string): string {
  const kinds = linesOfPatch(patch).map(({ kind }) => kind);
  const amount = (wanted: string) => kinds.filter((kind) => kind === wanted).length;
  return `+${amount('added')} -${amount('removed')}`;
}
