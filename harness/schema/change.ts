import type { Severity } from '../findings.ts';
import type { Json } from '../wire/json.ts';
import { SCHEMA_RULES, type SchemaRule } from './rules.ts';
import type { Variant } from './variants.ts';

/** Whether the client sends the values that a schema describes, or receives them. */
export type Direction = 'sent' | 'received';

/** One difference between two versions of the schema of a value. */
export interface SchemaChange {
  rule: SchemaRule;
  severity: Severity;
  /** It names the type and not the way there, so a change to a shared type reads the same everywhere. */
  message: string;
  /** The values or variants that came or went. They follow the message, which ends with their noun. */
  members?: string[];
  /** For an enum that gained values: its name, and what it allowed before. */
  enumeration?: { name: string; former: Json[]; gained: Json[] };
  /** The field of the value that it is about, if any. */
  key?: string;
  /** Whether it matters to a value, given the old variants that the value fits. */
  affects(value: Json, fitting: Variant[]): boolean;
}

/** Two versions of the schema of one value. */
export interface Sides {
  before: Variant[];
  after: Variant[];
  direction: Direction;
  /** What messages call the value where its type has no name, such as `Thread.preview`. */
  label: string;
}

/** An old variant and the new one that stands for it. */
export interface Pair {
  before: Variant;
  after: Variant;
}

/** The rule's severity in the direction that a change hurts. In the other it is additive. */
export function hurting(hurts: Direction, rule: SchemaRule, direction: Direction) {
  return { rule, severity: direction === hurts ? SCHEMA_RULES[rule].severity : ('additive' as const) };
}

/** The innermost definition that all these variants come from. Being nullable does not hide it. */
export function subjectOf({ before, after, label }: Omit<Sides, 'direction'>): string {
  const [old, current] = [sharedNames(before), sharedNames(after)];
  const kept = old.findLast((name) => current.includes(name));
  return kept ?? (old.length > 0 && current.length > 0 ? `${old.at(-1)} (now ${current.at(-1)})` : label);
}

function sharedNames(variants: Variant[]): string[] {
  const [first, ...others] = variants.filter(({ type }) => type !== 'null');
  return first?.names.filter((name) => others.every(({ names }) => names.includes(name))) ?? [];
}

export function listOf(words: string[]): string {
  return [...new Set(words)].join(', ');
}
