import { findingsOf, type Rule } from '../findings.ts';

export const REPLAY_RULES = {
  differs: {
    severity: 'breaking',
    summary: 'The client sent a frame, or gave Codex arguments, that differ from the recorded ones.',
  },
  unexpected: {
    severity: 'breaking',
    summary: 'The client sent a frame, or started a Codex process, that the recording does not hold.',
  },
  'too-early': {
    severity: 'breaking',
    summary: 'The client sent a recorded frame before another one that it has to follow.',
  },
  'never-sent': {
    severity: 'breaking',
    summary: 'The client ended without sending a frame that the recording needs.',
  },
  'never-spawned': {
    severity: 'breaking',
    summary: 'The client did not start a server that the recording holds.',
  },
  swapped: {
    severity: 'breaking',
    summary:
      "The client went on as one recorded server's client did, after it had been given another's answer.",
  },
  'stale-account': {
    severity: 'breaking',
    summary: 'The test asks for another account than the one that the recording was made with.',
  },
  'stale-script': {
    severity: 'breaking',
    summary: 'The model script has changed since the recording was made.',
  },
  'unused-tape': {
    severity: 'risky',
    summary: 'No test opened this recording. Only `run --unused report` looks for these.',
  },
  stalled: {
    severity: 'breaking',
    summary: 'The client and the replay each waited for the other until the time limit.',
  },
  'file-not-applied': {
    severity: 'breaking',
    summary: 'A recorded file change does not fit the file, hides a value, or leaves the working directory.',
  },
} satisfies Record<string, Rule>;

export const replayFinding = findingsOf(REPLAY_RULES);
