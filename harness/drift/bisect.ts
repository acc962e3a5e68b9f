import semver from 'semver';
import { TapeError } from '../errors.ts';
import { placesOf, type Finding } from '../findings.ts';
import { groupBy } from '../wire/group.ts';

/** What one release gave: the findings that count, or why it could not be judged. */
export type Trial = Judged | { skipped: string };

interface Judged {
  findings: Finding[];
  /** Why parts were not checked. A finding that is missing may lie in one of them. */
  gaps?: string[];
}

type Attempt = (version: string) => Promise<Trial>;

interface Range {
  good: string;
  bad: string;
}

export interface Culprit {
  version: string;
  findings: Finding[];
  /** Releases right before it that could not be judged, and so may be the true first one. */
  unsure: string[];
}

/** Finds the first release after `good` that has findings. Both ends are tried, since either may be wrong. */
export async function bisect(published: string[], range: Range, attempt: Attempt): Promise<Culprit> {
  const { atBad, atGood } = await tryEnds(range, attempt);
  if (atGood.findings[0]) throw brokenAlready(range, atGood.findings[0]);
  return search(published, range, atBad.findings, attempt);
}

/**
 * Finds the first release for each finding at `bad`, oldest first. `already` has the findings that `good` shows
 * too. No release is tried twice.
 */
export async function bisectEach(
  published: string[],
  range: Range,
  attempt: Attempt,
): Promise<{ culprits: Culprit[]; already: Finding[] }> {
  const trials = new Map<string, Promise<Trial>>();
  const once: Attempt = (version) =>
    trials.set(version, trials.get(version) ?? attempt(version)).get(version)!;
  const { atBad, atGood } = await tryEnds(range, once);
  const already = atBad.findings.filter((finding) => atGood.findings.some((other) => isSame(finding, other)));
  if (already.length === atBad.findings.length) throw brokenAlready(range, already[0]!);
  // A gap that `bad` has too did not hide the finding there.
  const newGap = ({ gaps = [] }: Judged) => gaps.find((gap) => !atBad.gaps?.includes(gap));
  if (newGap(atGood) !== undefined) throw notChecked(range.good, newGap(atGood)!);

  const found: Culprit[] = [];
  for (const finding of atBad.findings.filter((finding) => !already.includes(finding))) {
    const culprit = await search(published, range, [finding], async (version) => {
      const trial = await once(version);
      if ('skipped' in trial) return trial;
      const findings = trial.findings.filter((other) => isSame(finding, other));
      const gap = newGap(trial);
      return findings.length === 0 && gap !== undefined ? { skipped: gap } : { findings };
    });
    found.push(culprit);
  }
  const culprits = [...groupBy(found, ({ version }) => version)].map(([version, same]) => ({
    version,
    findings: [...new Set(same.flatMap(({ findings }) => findings))],
    unsure: semver.sort([...new Set(same.flatMap(({ unsure }) => unsure))]),
  }));
  return { culprits: culprits.sort((a, b) => semver.compare(a.version, b.version)), already };
}

/** The wording of a finding can change from release to release, so it goes by its rule and its place. */
function isSame(finding: Finding, other: Finding): boolean {
  const keysOf = (of: Finding) => placesOf(of).map(({ method, path, line }) => `${method} ${path ?? line}`);
  return finding.rule === other.rule && keysOf(other).some((key) => keysOf(finding).includes(key));
}

export function checkRange({ good, bad }: Range): void {
  for (const version of [good, bad]) {
    if (!semver.valid(version)) throw new TapeError('usage', `${version} is not a version such as 0.147.0`);
  }
  if (!semver.lt(good, bad)) throw new TapeError('usage', `--good ${good} must be older than --bad ${bad}`);
}

async function tryEnds({ good, bad }: Range, attempt: Attempt): Promise<{ atBad: Judged; atGood: Judged }> {
  checkRange({ good, bad });
  const judged = async (version: string) => {
    const trial = await attempt(version);
    if ('findings' in trial) return trial;
    throw notChecked(version, trial.skipped);
  };
  const atBad = await judged(bad);
  if (atBad.findings.length === 0) {
    if (atBad.gaps?.[0] !== undefined) throw notChecked(bad, atBad.gaps[0]);
    throw new TapeError('usage', `Codex ${bad} does not break this recording`, {
      hint: [
        'Only breaking findings count, unless --rule or --method picks others. `codex-tape check` lists them all.',
        'To let your own tests judge each release, add `-- COMMAND`.',
      ].join('\n'),
    });
  }
  return { atBad, atGood: await judged(good) };
}

function notChecked(version: string, reason: string): TapeError {
  return new TapeError('unavailable', `Codex ${version} could not be checked: ${reason}`);
}

function brokenAlready({ good }: Range, { message }: Finding): TapeError {
  return new TapeError('usage', `Codex ${good} breaks it already: ${message}`, {
    hint: 'Give an older --good.',
  });
}

async function search(
  published: string[],
  { good, bad }: Range,
  atBad: Finding[],
  attempt: Attempt,
): Promise<Culprit> {
  let culprit = { version: bad, findings: atBad };
  let suspects = published.filter((version) => semver.gt(version, good) && semver.lt(version, bad));
  let unsure: string[] = [];
  for (let version; (version = suspects[suspects.length >> 1]);) {
    const trial = await attempt(version);
    const tried = version;
    if ('skipped' in trial) unsure.push(version);
    else if (trial.findings.length > 0) culprit = { version, findings: trial.findings };
    const open = (other: string) => {
      if ('skipped' in trial) return true;
      return trial.findings.length > 0 ? semver.lt(other, tried) : semver.gt(other, tried);
    };
    suspects = suspects.filter((other) => other !== tried && open(other));
    unsure = unsure.filter(open);
  }
  return { ...culprit, unsure: semver.sort(unsure) };
}
