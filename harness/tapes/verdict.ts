import { isAlive } from '../codex/processes.ts';
import type { Finding, Report, Unchecked } from '../findings.ts';
import type { RecordedProcess } from '../recording/format.ts';
import { messagesOf } from '../recording/messages.ts';
import { faultNamed, whyNotStruck } from '../replay/faults/catalog.ts';
import { isServer, isTurnCommand, type Replay } from '../replay/replay.ts';
import { replayFinding } from '../replay/rules.ts';
import type { Event } from './journal.ts';

/** For each recorded process that a session still fits, the line of the frame that it awaits, or 0. */
type Progress = Map<number, number>;

export const NEVER_SPAWNED_HINT =
  'The client must start the `codex` that is first on PATH, or the one that CODEX_TAPE_BIN names.';

/** Judges a replay by its journal. */
export function verdictOf(replay: Replay, events: Event[]): Report {
  const { recording, settings } = replay;
  const { fault } = settings;
  const strike = events.findIndex(({ type }) => type === 'fault');
  // After a fatal fault, a client is right to leave the recording.
  const isExcused = fault && strike >= 0 && faultNamed(fault.name).expect === 'end';
  const judged = isExcused ? events.slice(0, strike) : events;
  const reported = judged.flatMap((event) => (event.type === 'finding' ? [event.finding] : []));
  // A client that keeps reconnecting runs into the same thing each time.
  let findings = [
    ...new Map(reported.map((finding) => [`${finding.line} ${finding.message}`, finding])).values(),
  ];
  if (findings.length === 0 && !isExcused) findings = omissions(replay, events);

  const unchecked = events.flatMap((event): Unchecked[] =>
    event.type === 'error' ? [{ recording: recording.path, reason: event.message, substantial: true }] : [],
  );
  if (fault && strike < 0) {
    unchecked.push({
      recording: recording.path,
      line: fault.line,
      reason: whyNotStruck(fault.name),
      substantial: true,
    });
  }
  return { title: `Replay of ${recording.path}`, checked: [recording.path], findings, unchecked };
}

/**
 * How many milliseconds to give the stand-ins that are still running, for reading what a client wrote just
 * before it left. One that has all it needs may only be about to read a frame too many.
 */
export function patienceFor(events: Event[]): number {
  const ended = new Set(events.map((event) => event.type === 'ended' && event.session));
  const running = [...sessionsOf(events)].filter(
    ([session]) => !ended.has(session) && isAlive(Number.parseInt(session)),
  );
  if (running.length === 0) return 0;
  return running.every(([, progress]) => [...progress.values()].includes(0)) ? 100 : 1000;
}

/** What the client left out, and the servers that it started too many. */
export function omissions(replay: Replay, events: Event[]): Finding[] {
  const { path: recording, processes } = replay.recording;
  const servers = processes.filter(isServer);
  const sessions = [...sessionsOf(events).values()];
  const ran = new Set(events.flatMap((event) => (event.type === 'command' ? event.process : [])));
  if (sessions.length === 0 && (servers.length > 0 || ran.size === 0)) {
    const message = `the client never started codex${servers.length > 0 ? ' app-server' : ''}`;
    return [
      replayFinding('never-spawned', {
        recording,
        line: (servers[0] ?? processes[0])?.line,
        message,
        hint: NEVER_SPAWNED_HINT,
      }),
    ];
  }

  const played = pairUp(servers, sessions);
  const spare = new Set(sessions.filter((session) => !played.has(session)));
  const complete = new Set(played.values());
  const tally = `it started ${sessions.length}, and the recording holds ${servers.length}`;
  const findings = servers
    .filter((process) => !complete.has(process))
    .map((process) => {
      const session = [...spare].find((candidate) => candidate.has(process.line)) ?? [...spare][0];
      if (!session) {
        const message = `the client never started this server: ${tally}`;
        return replayFinding('never-spawned', { recording, line: process.line, message });
      }
      spare.delete(session);
      // A session that did another process's work over again has left out this one's from the start.
      const messages = messagesOf(process).filter(({ entry }) => entry.kind === 'client');
      const awaited = messages.find(({ entry }) => entry.line === session.get(process.line));
      const message = 'the client started a server, but not for the traffic that this one had';
      return awaited
        ? replay.describe({ rule: 'never-sent', awaited })
        : replayFinding('never-sent', { recording, line: process.line, message });
    });
  for (const { line, meta } of processes.filter(isTurnCommand)) {
    if (ran.has(line)) continue;
    const message = `the client never ran \`${replay.privacy.hideText(meta.cmd!.join(' '))}\``;
    findings.push(replayFinding('never-spawned', { recording, line, message }));
  }
  if (spare.size === 0) return findings;
  return [
    replayFinding('unexpected', { recording, message: `the client started a server too many: ${tally}` }),
  ];
}

function sessionsOf(events: Event[]): Map<string, Progress> {
  const latest = new Map(
    events.flatMap((event) => (event.type === 'progress' ? [[event.session, event.awaited]] : [])),
  );
  return new Map([...latest].map(([session, awaited]) => [session, new Map(awaited)]));
}

/** Gives as many recorded processes as possible a session of their own that played them to the end. */
function pairUp(processes: RecordedProcess[], sessions: Progress[]): Map<Progress, RecordedProcess> {
  const played = new Map<Progress, RecordedProcess>();
  const place = (process: RecordedProcess, tried: Set<Progress>): boolean => {
    const able = sessions.filter((session) => session.get(process.line) === 0);
    const session =
      able.find((candidate) => !played.has(candidate)) ??
      able.find((candidate) => !tried.has(candidate) && place(played.get(candidate)!, tried.add(candidate)));
    if (session) played.set(session, process);
    return session !== undefined;
  };
  for (const process of processes) place(process, new Set());
  return played;
}
