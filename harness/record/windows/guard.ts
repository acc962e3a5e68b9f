import type { Environment } from '../../codex/launch.ts';
import { userHomes } from '../../codex/user-home.ts';
import { openJob } from '../../codex/windows-jobs.ts';
import { TapeError } from '../../errors.ts';
import { INVALID_REQUEST } from '../../protocol/client-traffic.ts';
import { SANDBOX_SETUP_METHOD } from '../../protocol/windows.ts';
import type { Frame } from '../../wire/frame.ts';
import { RealSkills } from './real-skills.ts';

/** What a stage has to do by itself on Windows, where a fresh environment does not keep Codex inside it. */
export class WindowsGuard {
  /** Makes a new Codex, and all that it starts, end with the stage. */
  readonly adopt: (pid: number | undefined) => void;
  /** Passes on a stream of Codex's, without the skills of the user's real home. */
  readonly read: RealSkills['read'];

  constructor(root: string) {
    this.adopt = openJob(root, { endsWithUs: true });
    const skills = new RealSkills(userHomes());
    this.read = (stream, take) => skills.read(stream, take);
  }

  assertOwnHome(env: Environment): void {
    if (env.CODEX_HOME) return;
    throw new TapeError(
      'unavailable',
      'without CODEX_HOME, Codex on Windows uses your real .codex folder, so it was not started',
      { hint: 'Run this one on Linux or macOS, or in WSL.' },
    );
  }

  /** Answers a request that would change the whole machine with an error. */
  refuse({ id, method }: Frame): { answer: Frame } | undefined {
    if (method !== SANDBOX_SETUP_METHOD) return undefined;
    const message = `${method} would change the sandbox that your real Codex uses, so codex-tape stops it.`;
    return { answer: { error: { code: INVALID_REQUEST, message }, id } };
  }
}
