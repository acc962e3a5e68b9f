import { homedir, userInfo } from 'node:os';
import { join, resolve } from 'node:path';

/** Where the user's own Codex keeps its config and login. */
export function userCodexHome(): string {
  return resolve(process.env.CODEX_HOME || join(userHomes()[0] ?? '/', '.codex'));
}

/** Every folder that this process has reason to take for the user's real Codex home. */
export function userCodexHomes(): string[] {
  return [userCodexHome(), ...userHomes().map((home) => join(home, '.codex'))];
}

/** The user's home by `HOME`, and by the system's list of users. In a container there may be neither. */
export function userHomes(): string[] {
  return [homedir, () => userInfo().homedir].flatMap((find) => {
    try {
      return find() || [];
    } catch {
      return [];
    }
  });
}
