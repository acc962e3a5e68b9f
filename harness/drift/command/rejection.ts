import type { Finding } from '../../findings.ts';
import { stringifyJson, type Json } from '../../wire/json.ts';
import { oldValueAt, type GrownEnum, type Site } from './new-values.ts';
import { commandFinding } from './rules.ts';

/** The new values of one enum that the tests fail with. */
export interface Rejection {
  grown: GrownEnum;
  values: Json[];
  /** As few as it takes for the first of them to fail the tests. */
  sites: Site[];
  /** What the command then printed. */
  output: string[];
}

/** `version` is the release that allows the values. */
export function rejectionFinding({ grown, values, sites, output }: Rejection, version: string): Finding {
  const [first, ...also] = sites.map(({ method, path }) => ({ method, path }));
  const news = values.map((value) => stringifyJson(value)).join(' or ');
  const old = stringifyJson(oldValueAt(sites[0]!, grown)!);
  const edits = editsFor(sites, values[0]!);
  return commandFinding('value-rejected', {
    ...first,
    ...(also.length > 0 && { also }),
    message: `the tests fail when ${grown.name} is ${news}, which Codex ${version} may send, and pass with ${old}`,
    detail: output.join('\n') || undefined,
    hint: `Let the client accept a value that it does not know.${edits ? ` To see it fail, give a test these edits:\n${edits}` : ''}`,
  });
}

/** A `merge` cannot reach into a list. */
function editsFor(sites: Site[], value: Json): string | undefined {
  if (sites.some(({ steps }) => steps.some(({ key }) => key === undefined))) return undefined;
  const edits = sites.map(({ method, steps: [, ...steps] }) => {
    const where = steps.reduceRight<Json | undefined>(
      (inner, { key, type }) => (type ?? inner) && { type, [key!]: inner },
      undefined,
    );
    return { at: method, where, merge: steps.reduceRight((inner, { key }) => ({ [key!]: inner }), value) };
  });
  return JSON.stringify(edits);
}
