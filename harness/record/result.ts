import type { ScriptedModel } from '../backend/model.ts';
import type { Backend } from '../backend/server.ts';
import type { Trap } from '../backend/trap.ts';
import type { Environment } from '../codex/launch.ts';
import type { Finding } from '../findings.ts';
import type { Recording } from '../recording/format.ts';
import { Redactor } from '../redact/redactor.ts';
import { ScriptText } from '../redact/script-text.ts';
import type { JsonObject } from '../wire/json.ts';
import type { Json } from '../wire/json.ts';
import type { Capture } from './capture.ts';
import type { Home } from './home/homes.ts';
import { lostAllOutput } from './lost-output.ts';
import type { StageOptions } from './options.ts';
import type { PatchGuard } from './patches.ts';
import { renumber } from './renumber.ts';
import { recordFinding } from './rules.ts';
import { withSetup } from './setup/setup.ts';
import { unservedTurns } from './unserved.ts';

/** What came of a stage. All of it is redacted, but for `changedFiles` and `remarks`, which are for the terminal. */
export interface RecordResult {
  recording: Recording;
  /** Each is a reason why the recording must not be saved. */
  problems: string[];
  /** The user's files that the script's patches changed, relative to the workspace where they lie in it. */
  changedFiles: string[];
  /** Sentences that tell the user what the stage did in place of what the client asked for. */
  remarks: string[];
  /** One finding for each host that Codex tried to reach. */
  egress: Finding[];
  /** The prompts that no reply of the script fitted. */
  unscripted: string[];
  /** The prompts of turns that ended without asking our backend. Each is also a problem. */
  unserved: string[];
  /** Codex lost the race for its commands' output, so the run is worth repeating. */
  lostOutput: boolean;
  /** Hides the same values in a further text, such as an error message. */
  redact: (text: string) => string;
}

/** One process that ran on a stage. */
export interface Launched {
  capture: Capture;
  home: Home;
  /** Its home's config when it started. */
  config: JsonObject;
  clientEnv: Environment;
  /** Whether its turns may have been served by a mock of the test's own. */
  usesMock?: () => boolean;
}

/** Everything that a stage has seen, before any of it is redacted. */
export interface Observed {
  launches: Launched[];
  /** Real paths, each with its name in the recording. */
  paths: Record<string, string>;
  remarks: string[];
  model: ScriptedModel;
  backend: Backend;
  trap: Trap;
  patches: PatchGuard;
}

export function resultOf(observed: Observed, { live, home, redact: rules }: StageOptions): RecordResult {
  const { launches, paths, remarks, model, backend, trap, patches } = observed;
  const captured = launches.map(({ capture, config, home: { account } }) => {
    return { process: capture.toProcess(), lifetime: capture.lifetime, config, account };
  });
  const raw = { path: '', processes: withSetup(captured, model.served) };
  const envs = [process.env, ...launches.map(({ clientEnv }) => clientEnv)];
  const script = new ScriptText(model.served.flatMap(({ steps }) => steps.map(({ step }) => step as Json)));
  const redactor = new Redactor({ paths, rules, envs, script, reduce: live || home !== undefined });
  const recording = renumber(redactor.recording(raw), script);
  const redact = (text: string) => redactor.text(text);

  const unserved = raw.processes
    .filter((_, index) => !live && !launches[index]?.usesMock?.())
    .flatMap((process) => unservedTurns(process, backend))
    .map(redact);
  return {
    recording,
    problems: [
      ...[...patches.refusals, ...model.problems()].map(redact),
      ...unserved.map(
        (prompt) => `the scripted model did not serve the turn ${JSON.stringify(prompt.slice(0, 80))}`,
      ),
    ],
    changedFiles: patches.changedFiles(),
    remarks,
    egress: [...trap.attempts].map((host) =>
      recordFinding('egress', { message: `Codex tried to reach ${host}` }),
    ),
    unscripted: model.unscripted.map(redact),
    unserved,
    lostOutput: lostAllOutput(raw, model.requests),
    redact,
  };
}
