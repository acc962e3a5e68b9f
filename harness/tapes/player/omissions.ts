import type { Finding } from '../../findings.ts';
import type { RecordedProcess } from '../../recording/format.ts';
import type { Replay } from '../../replay/replay.ts';
import { replayFinding } from '../../replay/rules.ts';
import type { ProcessCandidates } from '../../replay/serve/candidates.ts';
import { isIdle } from './processes.ts';

/** The servers that the client left out or cut short, and those that it started too many. */
export function omittedServers(
  replay: Replay,
  servers: RecordedProcess[],
  sessions: ProcessCandidates[],
): Finding[] {
  const { path: recording } = replay.recording;
  const played = pairUp(servers, sessions);
  const paired = new Set(played.values());
  const spare = sessions.filter((session) => !paired.has(session));
  const missing = servers.filter((process) => !played.has(process) && !isIdle(process));
  const tally = `it started ${sessions.length}, and the recording holds ${servers.length}`;
  if (sessions.length > servers.length) {
    return [
      replayFinding('unexpected', { recording, message: `the client started a server too many: ${tally}` }),
    ];
  }

  const findings = spare.map(({ active: { awaited, process } }) => {
    const at = missing.indexOf(process);
    const [instead = process] = missing.splice(Math.max(at, 0), 1);
    if (awaited && instead === process)
      return replay.describe({ rule: 'never-sent', awaited: awaited.message });
    const message = 'the client started a server, but not for the traffic that this one had';
    return replayFinding('never-sent', { recording, line: instead.line, message });
  });
  const [first, ...also] = missing.map(({ line }) => ({ recording, line }));
  const message = `the client never started ${also.length > 0 ? 'these servers' : 'this server'}: ${tally}`;
  return first
    ? [...findings, replayFinding('never-spawned', { ...first, message, ...(also.length > 0 && { also }) })]
    : findings;
}

/**
 * Gives as many recorded processes as possible a session of their own that played them to the end. Nearly every
 * session completes the process that it was playing, and only the others need a search.
 */
function pairUp(
  servers: RecordedProcess[],
  sessions: ProcessCandidates[],
): Map<RecordedProcess, ProcessCandidates> {
  const played = new Map<RecordedProcess, ProcessCandidates>();

  function place(session: ProcessCandidates, group: RecordedProcess[], tried: Set<RecordedProcess>): boolean {
    const free = group.find((process) => !played.has(process) && session.completes(process));
    const found =
      free ??
      group.find((process) => {
        const holder = played.get(process);
        return (
          holder &&
          !tried.has(process) &&
          session.completes(process) &&
          place(holder, group, tried.add(process))
        );
      });
    if (found) played.set(found, session);
    return found !== undefined;
  }

  // An idle server may be absent, so it gets only a session that no other server needs.
  let rest = sessions;
  for (const wantsIdle of [false, true]) {
    const group = servers.filter((process) => isIdle(process) === wantsIdle);
    const members = new Set(group);
    rest = rest.filter((session) => {
      const own = session.active.process;
      return !(members.has(own) && !played.has(own) && session.completes(own) && played.set(own, session));
    });
    rest = rest.filter(
      (session) => group.every((process) => played.has(process)) || !place(session, group, new Set()),
    );
  }
  return played;
}
