import type { Finding } from '../../findings.ts';
import type { Player } from '../../replay/play/player.ts';
import type { Replay } from '../../replay/replay.ts';
import { replayFinding } from '../../replay/rules.ts';
import type { Frame } from '../../wire/frame.ts';
import { COMMAND_LINE } from './processes.ts';

const PARTS: Record<string, string> = { stdin: 'input to', files: 'file for', cwd: 'working directory for' };

/** The finding for a launch that no recorded process fits. It is shown beside the nearest of `similar`. */
export function refusal(replay: Replay, live: Frame, similar: { player: Player; frame: Frame }[]): Finding {
  const [nearest] = similar
    .map(({ player, frame }) => ({
      frame,
      player,
      differences: player.matcher.explain(COMMAND_LINE, frame, live),
    }))
    .sort((a, b) => a.differences.length - b.differences.length);
  if (replay.recording.processes.length === 0)
    return unexpectedLaunch(replay, live, ', and the test expects no launch');
  if (!nearest) return unexpectedLaunch(replay, live, ', which the recording does not hold');

  const { frame, player, differences } = nearest;
  const { line } = player.process;
  const shown = player.matcher.inRecordedTerms(live, differences);
  const recorded = { entry: { kind: 'client', frame, line }, kind: 'other', method: COMMAND_LINE } as const;
  const part = PARTS[String(differences[0]?.path[0])] ?? 'command line for';
  return {
    ...replay.describe({ rule: 'differs', recorded, live: shown, differences }),
    message: `the client's ${part} Codex differs`,
  };
}

export function unexpectedLaunch({ privacy, recording }: Replay, live: Frame, why: string): Finding {
  const message = `the client ran \`${(privacy.hide(live).cmd as string[]).join(' ')}\`${why}`;
  return replayFinding('unexpected', { recording: recording.path, method: COMMAND_LINE, message });
}
