import { basename } from 'node:path';
import { identityOf } from '../../compare/merge.ts';
import type { Severity } from '../../findings.ts';
import { lastKeyOf } from '../../report/wording.ts';
import { groupBy } from '../../wire/group.ts';
import { stringAt, stringifyJson } from '../../wire/json.ts';
import type { Difference } from './differences.ts';

/** How likely a kind of difference is to fail a test, before the test's own output is heard. */
const BY_RULE: Record<string, number> = {
  'no-start': 200,
  'request-refused': 80,
  'run-failed': 70,
  'error-added': 60,
  'server-request-added': 60,
  'model-retired': 60,
};
const BY_SEVERITY: Record<Severity, number> = { breaking: 40, risky: 20, additive: 0 };
const OF_SCHEMA = 10;

/** What the client did. That shows where a test went another way, and never why. */
const REACTIONS = new Set(['client-changed', 'process-changed']);
/** What also follows when a client gives up early and stops its server. */
const MAY_FOLLOW = new Set([
  'frame-removed',
  'response-missing',
  'server-request-removed',
  'item-never-completes',
  'count-changed',
  'exit-changed',
]);
const IF_IT_MAY_FOLLOW = 15;

/** What it adds that the failing output holds a difference's value, its field, its method, or its test's name. */
const MENTIONED = { value: 100, field: 50, method: 15, test: 30 };
const CLIENT_REACTED = 30;
const SHORTEST_WORD = 4;

/**
 * The likely causes of a failure, and all the tapes that differ, each with the likeliest first.
 * `lines` are what only the failing run printed.
 */
export function rankCauses(
  differences: Difference[],
  lines: string[],
  hasHung: boolean,
): { causes: Difference[]; tapes: string[] } {
  const output = plain(lines.join('\n'));
  const known = new Map<string, boolean>();
  const isMentioned = (text: string | undefined) => {
    const word = plain(text ?? '');
    if (!known.has(word)) known.set(word, word.length >= SHORTEST_WORD && output.includes(word));
    return known.get(word);
  };
  const reacted = new Set(differences.filter(({ rule }) => REACTIONS.has(rule)).map(({ where }) => where));

  const scoreOf = (found: Difference) =>
    likelihoodOf(found, hasHung) +
    (valuesOf(found).some(isMentioned) ? MENTIONED.value : 0) +
    (found.path && isMentioned(lastKeyOf(found.path)) ? MENTIONED.field : 0) +
    (isMentioned(found.method) ? MENTIONED.method : 0) +
    (isMentioned(testIn(found.where)) ? MENTIONED.test : 0) +
    (reacted.has(found.where) ? CLIENT_REACTED : 0);
  const ranked = differences
    .filter(({ rule }) => !REACTIONS.has(rule))
    .map((found) => ({ found, score: scoreOf(found) }))
    .sort((a, b) => b.score - a.score);
  const likely = ranked.filter(({ score }) => 2 * score > ranked[0]!.score || score === ranked[0]!.score);
  return {
    causes: [...groupBy(likely, ({ found }) => identityOf(found)).values()].map(([first]) => first!.found),
    tapes: [
      ...new Set([...ranked.map(({ found }) => found), ...differences].flatMap(({ where }) => where || [])),
    ],
  };
}

function likelihoodOf({ rule, severity, where }: Difference, hasHung: boolean): number {
  if (where === '') return OF_SCHEMA;
  if (MAY_FOLLOW.has(rule) && !hasHung) return IF_IT_MAY_FOLLOW;
  return BY_RULE[rule] ?? BY_SEVERITY[severity];
}

/** The texts that a client might repeat when it fails on this difference. */
function valuesOf({ changes = [], frames, message }: Difference): string[] {
  const changed = changes
    .flatMap(({ before, after }) => [before, after])
    .filter((value) => typeof value === 'string');
  const quoted = [...message.matchAll(/"([^"]+)"/g)].map(([, text]) => text!);
  const error =
    stringAt(frames?.after, 'error', 'message') ?? stringAt(frames?.after, 'params', 'error', 'message');
  // A test may cut a long text short.
  return [...changed, ...quoted, error ?? ''].map((text) => stringifyJson(text).slice(1, -1).slice(0, 40));
}

/** The last part of a test's name, from `test_a.py::test_b` or `tapes/test_a.py-test_b-DIGEST.jsonl`. */
function testIn(where: string): string {
  return basename(where, '.jsonl')
    .replace(/-[\da-f]{12}$/, '')
    .split(/::|\.py-/)
    .at(-1)!;
}

/** `inputModalities` and `input_modalities` become the same. */
function plain(text: string): string {
  return text.toLowerCase().replace(/[_\- \\]/g, '');
}
