import { findingsOf, type Rule } from '../findings.ts';

export const EDIT_RULES = {
  'edit-unused': {
    severity: 'breaking',
    summary: 'An edit never applied, so the test did not get the server that it asked for.',
  },
  'edit-invalid': {
    severity: 'breaking',
    summary: "An edit makes a frame that the release's schema does not allow, and does not say `invalid`.",
  },
} satisfies Record<string, Rule>;

export const editFinding = findingsOf(EDIT_RULES);
