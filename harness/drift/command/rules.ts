import { findingsOf, type Rule } from '../../findings.ts';

export const COMMAND_RULES = {
  'tests-fail': {
    severity: 'breaking',
    summary: 'The command fails or hangs in every run on the release, and passes on the control.',
  },
  'value-rejected': {
    severity: 'breaking',
    summary:
      "The command fails when given a value that the release's schema newly allows, and passes with an old one.",
  },
  'tests-flaky': {
    severity: 'additive',
    summary: 'The command failed in some runs and passed in others on one and the same release.',
  },
} satisfies Record<string, Rule>;

export const commandFinding = findingsOf(COMMAND_RULES);
