import { findingsOf, type Finding, type FindingFields, type Rule } from '../findings.ts';

export const COMPARE_RULES = {
  'request-refused': { severity: 'breaking', summary: 'A request that succeeded now gets an error.' },
  'response-missing': { severity: 'breaking', summary: 'A request that was answered now gets no response.' },
  'response-late': {
    severity: 'breaking',
    summary: 'The response to a request that starts or steers a turn now comes after that turn has ended.',
  },
  'response-repeated': {
    severity: 'breaking',
    summary: 'A request is answered twice, or a response answers no request.',
  },
  'error-added': { severity: 'breaking', summary: 'An `error` notification comes where none did.' },
  'model-retired': {
    severity: 'breaking',
    summary: "Codex no longer knows the thread's model. Risky if no frame is lost by that.",
  },
  'server-request-added': {
    severity: 'breaking',
    summary: 'Codex sends a request that it did not send before, and waits for an answer.',
  },
  'server-request-removed': {
    severity: 'breaking',
    summary: 'Codex no longer sends a request, such as one for approval.',
  },
  'frame-removed': { severity: 'breaking', summary: 'A notification no longer comes.' },
  'item-never-completes': {
    severity: 'breaking',
    summary: 'An item still starts, but its `item/completed` no longer comes.',
  },
  'field-removed': { severity: 'breaking', summary: 'A field is gone. Risky if it only ever held `null`.' },
  'type-changed': { severity: 'breaking', summary: 'A field has another JSON type.' },
  'unit-changed': {
    severity: 'breaking',
    summary: 'A clock counts in another unit, such as milliseconds for seconds.',
  },
  'id-changed': { severity: 'breaking', summary: 'An id now names another thread, turn or item.' },
  'exit-changed': {
    severity: 'breaking',
    summary: 'A process ends with another exit code or signal. Risky if it now succeeds.',
  },
  'process-changed': { severity: 'breaking', summary: 'One recording has a process that the other lacks.' },
  'recording-removed': {
    severity: 'breaking',
    summary: 'The old folder has a recording that the new one lacks.',
  },
  'request-accepted': {
    severity: 'risky',
    summary: 'A request that got an error, or no response, now succeeds.',
  },
  'value-changed': { severity: 'risky', summary: 'A field has another value, or a list has other elements.' },
  'value-added': {
    severity: 'risky',
    summary: 'A catalogue holds a kind of value that it did not hold before, such as a new input modality.',
  },
  'order-changed': {
    severity: 'risky',
    summary: 'Frames whose order is normally fixed come in another order.',
  },
  'count-changed': {
    severity: 'risky',
    summary: 'A notification still comes in its turn, but more or less often.',
  },
  'client-changed': {
    severity: 'risky',
    summary: 'The client sent something else, so the two recordings are not the same conversation.',
  },
  'note-changed': {
    severity: 'risky',
    summary: "A command's output, a scenario's heading or something it observed differs.",
  },
  'field-added': { severity: 'additive', summary: 'A frame has a new field.' },
  'frame-added': { severity: 'additive', summary: 'A new notification comes.' },
  'catalogue-changed': {
    severity: 'additive',
    summary: 'Codex ships other models, tiers, skills or descriptions, or has another default model.',
  },
  'recording-added': {
    severity: 'additive',
    summary: 'The new folder has a recording that the old one lacks.',
  },
} satisfies Record<string, Rule>;

export type CompareRule = keyof typeof COMPARE_RULES;

/** A finding that knows what it is about. Those with the same rule and subject are one change. */
export interface Drift extends Finding {
  subject?: string;
}

const finding = findingsOf(COMPARE_RULES);

export function drift(rule: CompareRule, subject: string, fields: FindingFields): Drift {
  return { ...finding(rule, fields), subject };
}
