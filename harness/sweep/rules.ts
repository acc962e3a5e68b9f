import { findingsOf, type Rule } from '../findings.ts';

export const SWEEP_RULES = {
  hung: {
    severity: 'breaking',
    summary: 'Under a fault, the command never ended, or ended only because its work could never settle.',
  },
  broke: {
    severity: 'breaking',
    summary: 'The command failed under a fault that a client should carry on through.',
  },
  'false-success': {
    severity: 'additive',
    summary: 'The command reported success although a fault kept it from finishing its work.',
  },
} satisfies Record<string, Rule>;

export const sweepFinding = findingsOf(SWEEP_RULES);
