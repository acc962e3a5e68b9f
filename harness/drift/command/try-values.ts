import type { Release } from '../../codex/release.ts';
import type { Unchecked } from '../../findings.ts';
import { some } from '../../report/wording.ts';
import type { Substitution } from '../../tapes/checked/substitution.ts';
import { stringifyJson, type Json } from '../../wire/json.ts';
import { oldValueAt, type GrownEnum, type Site } from './new-values.ts';
import { describeOutput } from './output.ts';
import type { Rejection } from './rejection.ts';
import type { TestRun } from './run.ts';
import { hasFailed, type Runner } from './runner.ts';

export interface TrialOptions {
  /** A release on which the tests have passed. */
  release: Release;
  passed: TestRun;
  /** Whether any tape has a recording. */
  replays: boolean;
  isFlaky: boolean;
}

/** A new value of an enum, and the sites that get it. */
interface Candidate {
  grown: GrownEnum;
  value: Json;
  sites: Site[];
}

/** How often a failure must come again before it counts. */
const REPEATS = { usual: 1, flaky: 6 };

/** Gives the client each new value: one of every enum at once, and after a failure fewer and fewer. */
export class ValueTrial {
  readonly rejections: Rejection[] = [];
  readonly unchecked: Unchecked[] = [];
  readonly #runner: Pick<Runner, 'runOnce'>;
  readonly #options: TrialOptions;
  /** For an enum that has failed the tests, the sites at which they accept another old value. */
  readonly #tolerant = new Map<GrownEnum, Site[]>();
  #replays: boolean;
  #hasReplayPassed = false;

  constructor(runner: Pick<Runner, 'runOnce'>, options: TrialOptions) {
    this.#runner = runner;
    this.#options = options;
    this.#replays = options.replays;
  }

  async run(enums: GrownEnum[]): Promise<void> {
    for (let round = 0; enums.some(({ gained }) => round < gained.length); round++) {
      const candidates = enums
        .filter(({ gained }) => round < gained.length)
        .map((grown) => ({
          grown,
          value: grown.gained[round]!,
          sites: this.#tolerant.get(grown) ?? grown.sites,
        }))
        .filter(({ sites }) => sites.length > 0);
      // A client that has rejected one value will most likely reject the next, so that one is tried alone.
      const suspects = candidates.filter(({ grown }) => this.#rejectionOf(grown));
      await this.#narrow(candidates.filter((candidate) => !suspects.includes(candidate)));
      for (const suspect of suspects) await this.#narrow([suspect]);
    }
  }

  async #narrow(candidates: Candidate[]): Promise<void> {
    if (candidates.length === 0) return;
    const run = await this.#withNew(candidates);
    if (!hasFailed(run)) {
      for (const { grown, value, sites } of notGiven(candidates, run))
        this.#list(
          sites,
          `${grown.name} ${stringifyJson(value)} was not tried: its frame did not come again`,
        );
    } else if (candidates.length === 1) await this.#examine(candidates[0]!);
    else for (const half of halvesOf(candidates)) await this.#narrow(half);
  }

  /** The tests have failed with this value alone. */
  async #examine({ grown, value, sites: given }: Candidate): Promise<void> {
    if (!this.#tolerant.has(grown)) this.#keepOnly(grown, given, await this.#tolerantOf(grown, given));
    const candidate = { grown, value, sites: this.#tolerant.get(grown)! };
    if (candidate.sites.length === 0) return;
    for (let repeat = 0; repeat < REPEATS[this.#options.isFlaky ? 'flaky' : 'usual']; repeat++) {
      if (!hasFailed(await this.#withNew([candidate]))) return;
    }
    const known = this.#rejectionOf(grown);
    if (known) return void known.values.push(value);

    // A replay also fails a client that copes with the value by sending something else. Real Codex does not.
    const { sites } = await this.#withFewestSites(candidate);
    const run = await this.#withNew([{ grown, value, sites }], false);
    if (!hasFailed(run)) return;
    if (hasFailed(await this.#withOld(grown, sites, false)))
      return this.#keepOnly(grown, candidate.sites, []);
    this.rejections.push({
      grown,
      values: [value],
      sites,
      output: describeOutput(run, [this.#options.passed]),
    });
  }

  /** The sites at which the tests pass with an old value that is not the usual one. */
  async #tolerantOf(grown: GrownEnum, all: Site[]): Promise<Site[]> {
    const sites = all.filter((site) => oldValueAt(site, grown) !== undefined);
    if (sites.length === 0 || !hasFailed(await this.#withOld(grown, sites))) return sites;
    if (sites.length === 1) return this.#inSomeTapes(grown, sites[0]!);
    const tolerant: Site[] = [];
    for (const half of halvesOf(sites)) tolerant.push(...(await this.#tolerantOf(grown, half)));
    return tolerant;
  }

  /** One test may assert on the value while others only decode it. This looks for a few tapes of the second kind. */
  async #inSomeTapes(grown: GrownEnum, site: Site): Promise<Site[]> {
    const halves = site.tapes.length > 1 ? halvesOf(site.tapes) : [];
    const ends = halves.flatMap((half) => (half.length > 1 ? [half.slice(0, 1), half.slice(-1)] : []));
    for (const tapes of [...halves, ...ends]) {
      if (!hasFailed(await this.#withOld(grown, [{ ...site, tapes }]))) return [{ ...site, tapes }];
    }
    return [];
  }

  async #withFewestSites(failing: Candidate): Promise<Candidate> {
    for (const sites of failing.sites.length > 1 ? halvesOf(failing.sites) : []) {
      if (hasFailed(await this.#withNew([{ ...failing, sites }])))
        return this.#withFewestSites({ ...failing, sites });
    }
    return failing;
  }

  /** Goes over to real Codex for good if the recordings lack a value's place, or fail the tests as they are. */
  async #withNew(candidates: Candidate[], replays = this.#replays): Promise<TestRun> {
    const substitutions = candidates.flatMap(({ sites, value }) =>
      sites.map((site) => substitutionAt(site, value)),
    );
    const run = await this.#runWith(substitutions, `New ${some(candidates.map(nameOf), 2)}`, replays);
    if (!replays) return run;
    this.#hasReplayPassed ||= !hasFailed(run) || !hasFailed(await this.#runWith([], 'No other value', true));
    if (this.#hasReplayPassed && (hasFailed(run) || notGiven(candidates, run).length === 0)) return run;
    this.#replays = false;
    return this.#withNew(candidates);
  }

  #withOld(grown: GrownEnum, sites: Site[], replays = this.#replays): Promise<TestRun> {
    const substitutions = sites.map((site) => substitutionAt(site, oldValueAt(site, grown)!));
    return this.#runWith(
      substitutions,
      `Old ${nameOf({ grown, sites, value: substitutions[0]!.value })}`,
      replays,
    );
  }

  #runWith(substitutions: Substitution[], name: string, replays: boolean): Promise<TestRun> {
    const { release } = this.#options;
    const over = replays ? 'replayed' : `on Codex ${release.version}`;
    return this.#runner.runOnce({ release, substitutions, replays }, `${name}, ${over}`);
  }

  #rejectionOf(grown: GrownEnum): Rejection | undefined {
    return this.rejections.find((rejection) => rejection.grown === grown);
  }

  /** From now on the enum is tried only at `kept`. The other sites of `all` are listed. */
  #keepOnly(grown: GrownEnum, all: Site[], kept: Site[]): void {
    const values = some(
      grown.gained.map((value) => stringifyJson(value)),
      3,
    );
    this.#tolerant.set(grown, kept);
    this.#list(
      all.filter((site) => !kept.some(({ steps }) => steps === site.steps)),
      `the tests fail with an old ${grown.name} here too, so they say nothing about the new ${values}`,
    );
  }

  #list(sites: Site[], reason: string): void {
    this.unchecked.push(...sites.map(({ method, path }) => ({ method, path, reason, substantial: false })));
  }
}

function substitutionAt({ method, steps, tapes }: Site, value: Json): Substitution {
  return { method, steps, tapes, value };
}

function nameOf({ grown, value, sites }: Candidate): string {
  const methods = sites.length < grown.sites.length ? [...new Set(sites.map(({ method }) => method))] : [];
  return `${grown.name} ${stringifyJson(value)}${methods.length > 0 ? ` in ${some(methods, 2)}` : ''}`;
}

/** The candidates whose value reached no frame in this run. */
function notGiven(candidates: Candidate[], { tapes }: TestRun): Candidate[] {
  const owners = candidates.flatMap((candidate) => candidate.sites.map(() => candidate));
  const given = new Set(tapes.flatMap(({ applied }) => applied.map((index) => owners[index])));
  return candidates.filter((candidate) => !given.has(candidate));
}

function halvesOf<T>(items: T[]): T[][] {
  return [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
}
