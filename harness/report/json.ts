import type { Finding, Place } from '../findings.ts';
import { stringifyJson, type Json } from '../wire/json.ts';
import type { Outcome } from './outcome.ts';

export function formatJson(outcome: Outcome): string {
  const { title, exitCode, failOn, claims, checked, findings, accepted, unchecked, stale } = outcome;
  const document: unknown = {
    title,
    exitCode,
    failOn,
    claims,
    findings: findings.map(findingJson),
    accepted: accepted.map(findingJson),
    staleAcceptances: stale,
    unchecked: unchecked.map((item) => ({ ...item, ...placeJson(item) })),
    checked,
  };
  return `${stringifyJson(document as Json, 2)}\n`;
}

/** The first seven keys are always there. Whole frames are left to the HTML page. */
function findingJson({
  rule,
  severity,
  message,
  frames: _frames,
  about: _about,
  notable: _notable,
  ...rest
}: Finding) {
  const place = placeJson(rest);
  return Object.assign({ rule, severity, message, ...place }, rest, place);
}

function placeJson({ method, path, recording, line }: Place) {
  return { method: method || null, path: path || null, recording: recording ?? null, line: line || null };
}
