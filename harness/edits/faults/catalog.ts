import { TapeError } from '../../errors.ts';
import { BEHAVIOUR_FAULTS } from './behaviour.ts';
import { FATAL_FAULTS } from './fatal.ts';
import type { Fault } from './fault.ts';
import { SHUTDOWN_FAULTS } from './shutdown.ts';
import { STREAM_FAULTS } from './stream.ts';
import { UNKNOWN_FAULTS } from './unknown.ts';

const SURVIVABLE_FAULTS = { ...STREAM_FAULTS, ...UNKNOWN_FAULTS, ...BEHAVIOUR_FAULTS };
const FAULTS = { ...SURVIVABLE_FAULTS, ...FATAL_FAULTS, ...SHUTDOWN_FAULTS };

export type FaultName = keyof typeof FAULTS;

/** `NAME`, or `NAME=MIB` for a size, then `@LINE`, `@METHOD` or `@METHOD:NTH` if the default place will not do. */
export type FaultSpec = `${FaultName | `huge-line=${number}`}${'' | `@${string}`}`;

/** What a good client does: carry on, end although its work is not done, or do its work and then end. */
export type Expectation = 'carry-on' | 'end' | 'shut-down';

export const FAULT_NAMES = Object.keys(FAULTS) as FaultName[];

/** A longer line would not fit in a string. */
const MAX_MIB = 250;

export function faultNamed(name: FaultName): Fault & { expect: Expectation } {
  if (name in SURVIVABLE_FAULTS) return { expect: 'carry-on', ...FAULTS[name] };
  return { expect: name in FATAL_FAULTS ? 'end' : 'shut-down', ...FAULTS[name] };
}

export interface ParsedFault {
  name: FaultName;
  /** In MiB. */
  size?: number;
  at?: { line: number } | { method: string; nth: number };
}

const SPEC = /^([^@=]*)(?:=([^@]*))?(?:@(?:(\d+)|([^\s:@]+)(?::([1-9]\d*))?))?$/;

export function parseFault(spec: string): ParsedFault {
  const [, given, size, line, method, nth = 1] = SPEC.exec(spec) ?? [];
  const name = FAULT_NAMES.find((known) => known === given);
  if (!name) {
    throw new TapeError('usage', `there is no fault ${spec}`, {
      hint: `Give NAME, NAME@LINE, NAME@METHOD or NAME@METHOD:NTH. The names are: ${FAULT_NAMES.join(', ')}.`,
    });
  }
  const at = line ? { line: Number(line) } : method ? { method, nth: Number(nth) } : undefined;
  if (at && !faultNamed(name).place)
    throw new TapeError('usage', `the fault ${name} is about the whole process, and takes no place`);
  return { name, size: size === undefined ? faultNamed(name).size : parseSize(name, size), at };
}

function parseSize(name: FaultName, text: string): number {
  if (faultNamed(name).size === undefined) throw new TapeError('usage', `the fault ${name} takes no size`);
  const size = Number(/^(\d*\.?\d+)(?:MiB)?$/i.exec(text)?.[1]);
  if (size > 0 && size <= MAX_MIB) return size;
  throw new TapeError('usage', `the size of ${name} must be a number of MiB, up to ${MAX_MIB}`, {
    hint: `Write it like ${name}=32.`,
  });
}
