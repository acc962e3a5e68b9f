import type { Path } from '../wire/path.ts';
import { isToolData, LOOPBACK_HOST } from './ids.ts';

/**
 * Why a field differs between two runs of one release. Its type, and a clock's unit, are still compared.
 * Clocks, durations and counters are also rewritten when a recording is made; the rest stay as they came.
 */
export type Volatility = 'clock' | 'duration' | 'digits' | 'host' | 'opaque';

/** By `key`, `parent.key` or `method key`. A release that adds such a field costs one row here. */
const FIELDS = new Map<string, Volatility>(
  Object.entries({
    createdAt: 'clock',
    updatedAt: 'clock',
    recencyAt: 'clock',
    startedAt: 'clock',
    completedAt: 'clock',
    sectionEnteredAt: 'clock',
    started_at: 'clock',
    completed_at: 'clock',
    durationMs: 'duration',
    'goal.timeUsedSeconds': 'duration',
    'item.processId': 'digits',
    'items.processId': 'digits',
    'item/commandExecution/terminalInteraction processId': 'digits',
    userAgent: 'host',
    'remoteControl/status/changed serverName': 'host',
    platformOs: 'host',
    platformFamily: 'host',
    cliVersion: 'host',
    revision: 'opaque',
    // A cursor into a list of threads holds a time.
    nextCursor: 'opaque',
    backwardsCursor: 'opaque',
    osPid: 'opaque',
    physicalFootprintBytes: 'opaque',
    residentMemoryBytes: 'opaque',
  } as const),
);

export function volatilityOf(path: Path, method = ''): Volatility | undefined {
  const key = path.at(-1);
  if (typeof key !== 'string' || isToolData(path)) return undefined;
  if (key.endsWith('AtMs')) return 'clock';
  const parent = path.findLast((part, index) => typeof part === 'string' && index < path.length - 1);
  return FIELDS.get(key) ?? FIELDS.get(`${parent}.${key}`) ?? FIELDS.get(`${method} ${key}`);
}

const RECENT_SECOND = Date.UTC(2026, 0, 1) / 1000;

/** The unit of a clock's reading, judged by its size: 1 for seconds, 1000 for milliseconds, and so on. */
export function ticksPerSecond(reading: number): number {
  return reading > 0 ? 1000 ** Math.round(Math.log10(reading / RECENT_SECOND) / 3) : 0;
}

/** Clocks and digests inside texts, and what a recording holds in their place. */
export const STEADY_TEXTS: [RegExp, string][] = [
  // A config layer's version is a digest of its text, which holds the backend's port.
  [/^sha256:[0-9a-f]{64}$/g, `sha256:${'0'.repeat(64)}`],
  // So is the path of an MCP server's OAuth callback.
  [/%2Fcallback%2F[\w-]{12}(?![\w-])/g, '%2Fcallback%2F000000000000'],
  [/\d{4}\/\d\d\/\d\d\/rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d/g, '2026/01/01/rollout-2026-01-01T00-00-00'],
  [/rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d/g, 'rollout-2026-01-01T00-00-00'],
];

/** Parts of texts that vary with the run or the host, and what the comparer sees in their place. */
export const TEXT_MASKS: [RegExp, string][] = [
  ...STEADY_TEXTS,
  // A timeout is reported as the time that was left, such as 199.99997ms.
  [/(timed out .{0,40}after) [\d.]+m?s\b/g, '$1 <time>'],
  [new RegExp(String.raw`(${LOOPBACK_HOST})\d+`, 'g'), '$1<port>'],
  [/^(\/usr)?(\/local)?\/bin\/(ba|z|da)?sh -/g, '<shell> -'],
  // The refusal of an unknown method lists every known one.
  [/, expected one of `.*/g, ', expected one of <…>'],
];
