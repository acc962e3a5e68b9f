import { compareRecordings } from '../compare/compare.ts';
import { codeOf, messageOf } from '../errors.ts';
import { isSaved, saveRecording, type SaveStatus } from '../record/save/save.ts';
import type { StageOptions } from '../record/stage.ts';
import type { Recording } from '../recording/format.ts';
import type { Scenario } from './define.ts';
import { runScenario } from './run.ts';

export type Recorded =
  | { status: SaveStatus }
  /** The file is as it was. */
  | { status: 'failed' | 'not run'; reason: string };

const MAX_RUNS = 6;

/**
 * Runs a scenario and saves its recording, unless a run failed or the file already says the same. Codex loses
 * a race now and then, and a golden of that would fail every later check, so two runs must agree.
 */
export async function recordGolden(
  file: string,
  name: string,
  scenario: Scenario,
  options: StageOptions,
): Promise<Recorded> {
  const earlier: Recording[] = [];
  try {
    for (;;) {
      const { recording, failure, egress } = await runScenario(name, scenario, options);
      const reason = failure ?? egress[0]?.message;
      if (reason !== undefined) return { status: 'failed', reason };
      if (isSaved(file, recording)) return { status: 'unchanged' };

      const differences = earlier.map((other) => compareRecordings(other, recording)[0]);
      // A real model never says the same twice.
      if (options.live || differences.includes(undefined))
        return { status: await saveRecording(file, recording) };
      if (earlier.push(recording) === MAX_RUNS) {
        return {
          status: 'failed',
          reason: `no two of ${MAX_RUNS} runs agree; for example, ${differences[0]?.message}`,
        };
      }
    }
  } catch (error) {
    if (codeOf(error) === 'unavailable') return { status: 'not run', reason: messageOf(error) };
    throw error;
  }
}
