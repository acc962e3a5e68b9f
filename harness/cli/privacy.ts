import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { RedactRule } from '../config/config.ts';
import { homeFolder } from '../files.ts';
import { placesOf, type Change, type Finding, type Place } from '../findings.ts';
import type { Redactor } from '../redact/redactor.ts';
import type { Outcome } from '../report/outcome.ts';
import type { Json, JsonObject } from '../wire/json.ts';
import { anyOf } from '../wire/regexp.ts';

/** Reports end up in pull requests and CI logs, so they hide what recordings hide. */
export async function redactOutcome(
  outcome: Outcome,
  rules: RedactRule[],
  given?: Redactor,
): Promise<Outcome> {
  const { title, checked, findings, accepted, unchecked } = outcome;
  const redactor = given ?? (await createRedactor(rules));

  const places = [...[...findings, ...accepted].flatMap(placesOf), ...unchecked];
  const names = places.flatMap(({ recording }) => recording ?? []).concat(checked.filter(isFileName));
  const hide = sparingFileNames(
    redactor,
    names.filter((name) => !isAbsolute(name)),
  );

  // The values go first: what the redactor learns from a whole frame, it also hides in the changes and the texts.
  const frames = new Map(
    [...findings, ...accepted].map((finding) => [finding, finding.frames && redactor.value(finding.frames)]),
  );
  const hidePlace = <T extends Place>(place: T): T => ({
    ...place,
    recording: place.recording && hide(place.recording),
    method: place.method && hide(place.method),
    path: place.path && hide(place.path),
  });
  const hideFinding = <T extends Finding>(finding: T): T => {
    const changes = finding.changes?.map((change) => hideChange(change, redactor));
    return {
      ...hidePlace(finding),
      changes,
      frames: frames.get(finding),
      message: hide(finding.message),
      hint: finding.hint && hide(finding.hint),
      sides: finding.sides?.map(hide),
      detail: finding.detail && redactor.text(finding.detail),
      also: finding.also?.map(hidePlace),
    };
  };
  return {
    ...outcome,
    title: hide(title),
    claims: outcome.claims?.map((claim) => ({ ...claim, evidence: claim.evidence.map(hide) })),
    checked: checked.map(hide),
    findings: findings.map(hideFinding),
    accepted: accepted.map(hideFinding),
    unchecked: unchecked.map((item) => ({ ...hidePlace(item), reason: hide(item.reason) })),
  };
}

/** Hides what is private in an error message. */
export async function redactMessage(message: string): Promise<string> {
  const { loadConfig } = await import('../config/load.ts');
  // A broken config may be the very error that is being printed.
  const config = await loadConfig().catch(() => undefined);
  return sparingFileNames(await createRedactor(config?.redact ?? []), [])(message);
}

/** Some values are private only by their place, so each side is redacted where it stood. */
function hideChange({ path, before, after }: Change, redactor: Redactor): Change {
  const keys = ['frame', ...path.split(/\[\d+\]|[.[\]"]/).filter(Boolean)];
  function hide(value: Json | undefined): Json | undefined {
    const placed = keys.reduceRight((inner, key) => ({ [key]: inner }), value) as JsonObject;
    return keys.reduce<Json | undefined>(
      (outer) => Object.values(outer as JsonObject)[0],
      redactor.value(placed),
    );
  }
  return { path: redactor.text(path), before: hide(before), after: hide(after) };
}

/** With `~` for the home folder, a path below it can still be pasted into a shell. */
async function createRedactor(rules: RedactRule[]): Promise<Redactor> {
  const { Redactor } = await import('../redact/redactor.ts');
  return new Redactor({ rules, envs: [process.env], paths: { [homeFolder()]: '~' } });
}

/** Redacts around the given file names and those on the command line, which must stay usable. */
function sparingFileNames(redactor: Redactor, names: string[]): (text: string) => string {
  const spared = [...new Set([...names, ...process.argv.slice(2).filter(isFileName)])];
  if (spared.length === 0) return (text) => redactor.text(text);
  const name = new RegExp(`(?<![^\\s'"(])(${anyOf(spared)})(?![\\w@-])`);
  return (text) =>
    text
      .split(name)
      .map((part, index) => (index % 2 === 1 ? part : redactor.text(part)))
      .join('');
}

function isFileName(text: string): boolean {
  return (
    /^([A-Za-z]:)?[^=:]+\.(jsonl?|toml|[cm]?[jt]s)$/.test(text) || (/.[\\/]./.test(text) && existsSync(text))
  );
}
