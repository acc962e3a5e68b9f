import type { Release } from '../codex/release.ts';
import type { Config } from '../config/config.ts';
import { placesOf, type Finding } from '../findings.ts';
import type { Recording } from '../recording/format.ts';
import { applyAcceptances } from '../report/accept.ts';
import { formatFinding, type TextStyle } from '../report/text.ts';
import { count } from '../report/wording.ts';
import type { Culprit, Trial } from './bisect.ts';
import { checkRecordings, RULES_OF_CHECK } from './check.ts';

// `bisect` without a command: each release is judged by what `check` finds in one recording.

/** Which findings to follow. With neither, the breaking ones. */
export interface Selection {
  rule?: string;
  method?: string;
}

export async function tryRecording(
  recording: Recording,
  selection: Selection,
  options: { release: Release; config: Config; onFetch: (message: string) => void },
): Promise<Trial> {
  const report = await checkRecordings([recording], options);
  const { findings: unaccepted } = applyAcceptances({ title: '', ...report }, options.config.accept, []);
  const findings = unaccepted.filter((finding) => isSelected(finding, selection));
  const gaps = report.unchecked.filter(({ substantial }) => substantial).map(({ reason }) => reason);
  return { findings, gaps };
}

function isSelected(finding: Finding, { rule, method }: Selection): boolean {
  const { severity } = finding;
  if (rule === undefined && method === undefined) return severity === 'breaking';
  if (rule !== undefined && finding.rule !== rule) return false;
  // A finding that `check` has lowered to additive does not concern this client.
  if (severity === 'additive' && RULES_OF_CHECK[rule ?? '']?.severity !== 'additive') return false;
  return method === undefined || placesOf(finding).some((place) => place.method === method);
}

/** A line of progress, such as `good`. */
export function describeTrial(trial: Trial): string {
  if ('skipped' in trial) return `not checked (${trial.skipped})`;
  const [first, ...rest] = trial.findings;
  const gap = trial.gaps?.[0];
  if (!first && gap !== undefined) return `good, but not checked in full (${gap})`;
  return first ? `bad (${first.message}${rest.length > 0 ? `, and ${rest.length} more` : ''})` : 'good';
}

/** Each release with the findings that begin in it. The last line ends with the oldest of those releases. */
export function formatCulprits(
  culprits: Culprit[],
  already: Finding[],
  good: string,
  style: TextStyle,
): string {
  const block = (heading: string, findings: Finding[], ...notes: string[]) =>
    [heading, ...findings.map((finding) => formatFinding(finding, style)), ...notes].join('\n');
  const blocks = culprits.map(({ version, findings, unsure }) => {
    const doubt =
      unsure.length > 0 ? [`It may have begun in ${unsure.join(' or ')}, which could not be checked.`] : [];
    return block(`From ${version}:`, findings, ...doubt);
  });
  if (already.length > 0) blocks.unshift(block(`Already in ${good}:`, already));
  const versions = culprits.map(({ version }) => version);
  const summary =
    versions.length > 1
      ? `${count(versions.length, 'release')} bring findings: ${versions.join(', ')}.\n`
      : '';
  return `${blocks.join('\n\n')}\n\n${summary}The first release that breaks it is ${versions[0]}\n`;
}
