import type { Finding } from '../findings.ts';

/**
 * Whether recording again is a way out of a finding. It is not for a server that was never started: when only
 * some of the tests were run, a new recording would lose the traffic of the others.
 */
export function isMendedByRecording({ rule }: Finding): boolean {
  return rule !== 'never-spawned' && rule !== 'edit-unused';
}
