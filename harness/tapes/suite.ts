import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseFault } from '../edits/faults/catalog.ts';
import { codeOf } from '../errors.ts';
import type { Finding, Report, Unchecked } from '../findings.ts';
import { isFolder } from '../recording/find.ts';
import type { TapeContext } from './back-end.ts';
import { Executables, type StandIn } from './launcher/executables.ts';
import type { Launcher } from './launcher/launcher.ts';
import { TapeNames, testNameOf } from './names.ts';
import { openServedTape } from './open.ts';
import { askedMode, type TapeOptions } from './options.ts';
import { describeError, type ServedTape } from './served-tape.ts';

/** `FOLDER/NAME.model.json` and the like take the place of the option for that one test. */
const OPTIONS_BESIDE = ['model', 'account', 'edits'] as const;

export function isTapeFolder(path: string): boolean {
  return /[\\/]$/.test(path) || isFolder(path);
}

/** The tape server for one command: a stand-in, with one tape behind it, or with a folder that has one for each test. */
export class Suite {
  readonly standIn: StandIn;
  /** Those that have been opened so far. */
  readonly tapes: ServedTape[] = [];
  readonly #path: string;
  readonly #options: TapeOptions;
  readonly #context: TapeContext;
  readonly #executables = new Executables();
  readonly #names: TapeNames | undefined;
  /** By test. In place of a tape that could not be opened, it has the reason. */
  readonly #opening = new Map<string, Promise<ServedTape | string>>();
  /** The tapes that have the edits of the whole folder. */
  readonly #withSharedEdits = new Set<ServedTape>();

  static async open(path: string, options: TapeOptions, context: TapeContext): Promise<Suite> {
    if (isTapeFolder(path)) return checkShared(options).then(() => new Suite(path, options, context));
    const tape = await openServedTape(path, options, context);
    try {
      return new Suite(path, options, context, tape);
    } catch (error) {
      await tape.close();
      throw error;
    }
  }

  private constructor(path: string, options: TapeOptions, context: TapeContext, only?: ServedTape) {
    this.#path = path;
    this.#options = options;
    this.#context = context;
    if (only) this.tapes.push(only);
    else this.#names = new TapeNames(path);
    this.standIn = this.#executables.add(
      (launcher) => void (only?.accept(launcher) ?? this.#acceptByName(launcher)),
    );
  }

  /** A private folder that goes away when the suite closes. */
  get folder(): string {
    return this.#executables.folder;
  }

  /** Judges each tape, or only those that are replayed, and saves each recording that nothing is wrong with. */
  async verify({ saves = true } = {}): Promise<Report> {
    const failures = (await Promise.all(this.#opening.values())).filter((tape) => typeof tape === 'string');
    const tapes = this.tapes
      .filter(({ mode }) => saves || mode !== 'record')
      .sort((a, b) => (a.file < b.file ? -1 : 1));
    if (!this.#names && tapes[0]) return tapes[0].verify();

    const isUnusedEverywhere = this.#unusedEverywhere();
    const reports = await Promise.all(
      tapes.map((tape) =>
        tape.verify((finding) => !this.#withSharedEdits.has(tape) || isUnusedEverywhere(finding)),
      ),
    );
    return {
      title: `Tapes in ${this.#path}`,
      checked: tapes.map(({ file }) => file),
      findings: reports.flatMap(({ findings }) => findings),
      unchecked: [
        ...[...new Set(failures)].map((reason) => ({ reason, substantial: true })),
        ...this.#withFaultOfFolder(reports.flatMap(({ unchecked }) => unchecked)),
      ],
    };
  }

  async close(): Promise<void> {
    this.standIn.remove();
    await Promise.all(this.#opening.values());
    await Promise.all(this.tapes.map((tape) => tape.close()));
    this.#executables.close();
  }

  async #acceptByName(launcher: Launcher): Promise<void> {
    const test = testNameOf(launcher.request.env);
    if (!this.#opening.has(test)) this.#opening.set(test, this.#open(test).catch(describeError));
    const tape = await this.#opening.get(test)!;
    if (typeof tape !== 'string') return tape.accept(launcher);
    launcher.connection.errors.write(`codex-tape: ${tape}\n`);
    return launcher.end({ exit: 2 });
  }

  async #open(test: string): Promise<ServedTape> {
    const base = join(this.#path, this.#names!.take(test));
    const own = OPTIONS_BESIDE.map((option) => [option, `${base}.${option}.json`] as const).filter(
      ([, file]) => existsSync(file),
    );
    const options = { ...this.#options, ...Object.fromEntries(own) };
    const open = (fault: TapeOptions['fault']) =>
      openServedTape(`${base}.jsonl`, { ...options, fault }, this.#context);
    // A recording in which the folder's fault has no place is replayed as it is.
    const tape = await open(options.fault).catch((error: unknown) => {
      if (!options.fault || codeOf(error) !== 'unavailable') throw error;
      return open(undefined);
    });
    if (options.edits === this.#options.edits) this.#withSharedEdits.add(tape);
    this.tapes.push(tape);
    return tape;
  }

  /** A fault for the whole folder need not strike in every test, but it must in one. */
  #withFaultOfFolder(unchecked: Unchecked[]): Unchecked[] {
    const { fault } = this.#options;
    const faults = this.tapes.flatMap(({ edits }) => edits.fault ?? []);
    const others = unchecked.filter((entry) => !faults.some(({ notStruck }) => notStruck === entry));
    if (!fault || faults.some(({ hasStruck }) => hasStruck)) return others;
    const reason = `the fault ${fault} never struck in any tape`;
    return [...others, { recording: this.#path, reason, substantial: true }];
  }

  /** An edit for the whole folder need not apply in every test. This picks one finding for each that applied in none. */
  #unusedEverywhere(): (finding: Finding) => boolean {
    const tapes = [...this.#withSharedEdits];
    const unused = tapes.map(({ edits }) => new Set(edits.report().findings.map(editOf)));
    return (finding) =>
      finding.rule !== 'edit-unused' ||
      (finding.recording === tapes[0]?.file && unused.every((set) => set.has(editOf(finding))));
  }
}

/** A folder's tapes open only when their tests run. A mistake that would fail them all is refused before that. */
async function checkShared(options: TapeOptions): Promise<void> {
  const { fault, edits, account } = options;
  askedMode(options);
  if (fault) parseFault(fault);
  if (edits) (await import('../edits/load.ts')).loadEdits(edits);
  if (account) await (await import('../backend/account-file.ts')).loadAccount(account);
}

const editOf = ({ path }: Finding) => path;
