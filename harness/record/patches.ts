import { existsSync, readFileSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { outputsOf, type NumberedStep } from '../backend/events.ts';
import { isWithin } from '../files.ts';
import { filesOfPatch, patchOfCall, workingFolderOf, type PatchedFile } from '../protocol/patch-call.ts';
import { valueAt, type JsonObject } from '../wire/json.ts';

/** Watches the script's patches. Codex lets a patch that adds a file overwrite the user's file of that name. */
export class PatchGuard {
  /** Why each refused patch was refused. */
  readonly refusals = new Set<string>();
  /** Every folder that a client has named. A patch may apply in any of them if the model is not told which. */
  readonly folders = new Set<string>();
  readonly #stageRoot: string;
  readonly #workspace: string;
  /** The content of each file before the first patch that names it. */
  readonly #before = new Map<string, Buffer | undefined>();

  constructor(stageRoot: string, workspace: string) {
    this.#stageRoot = stageRoot;
    this.#workspace = workspace;
  }

  /** The steps to send: the given ones, or an error in their place that ends the turn. */
  review(steps: NumberedStep[], request: JsonObject): NumberedStep[] {
    // A tool call is always the last step of its response.
    const last = steps.at(-1);
    if (!last || 'say' in last.step) return steps;
    const files = outputsOf(last)
      .flatMap((output) => ('event' in output ? (patchOfCall(valueAt(output.event, 'item')) ?? []) : []))
      .flatMap(({ patch, workdir }) => this.#place(filesOfPatch(patch), workdir, request));

    const clash = files.find((file) => this.#wouldOverwrite(file));
    if (!clash) {
      for (const { path } of files) if (!this.#before.has(path)) this.#before.set(path, contentOf(path));
      return steps;
    }
    const message = `a scripted patch would overwrite ${this.#nameOf(clash.path)}, so it was not applied. Move that file away, or have the patch update it`;
    this.refusals.add(message);
    return [
      {
        id: last.id,
        step: { http: { status: 400, body: { error: { message: `codex-tape: ${message}.` } } } },
      },
    ];
  }

  /** The user's files that now differ from what they were before the patches. */
  changedFiles(): string[] {
    return [...this.#before]
      .filter(([path, before]) => before?.toString('latin1') !== contentOf(path)?.toString('latin1'))
      .map(([path]) => this.#nameOf(path));
  }

  /** The files with absolute paths, without those in the stage, which are not the user's. */
  #place(files: PatchedFile[], workdir: string, request: JsonObject): PatchedFile[] {
    const told = workingFolderOf(request);
    return (told === undefined ? [...this.folders] : [told])
      .flatMap((folder) => files.map((file) => ({ ...file, path: resolve(folder, workdir, file.path) })))
      .filter(({ path }) => !isWithin(this.#stageRoot, path));
  }

  /** A file that an earlier patch of this run made is the script's own. */
  #wouldOverwrite({ path, replaces, content }: PatchedFile): boolean {
    const isScripts = this.#before.has(path) && this.#before.get(path) === undefined;
    const present = replaces && !isScripts ? contentOf(path) : undefined;
    return present !== undefined && present.toString() !== content;
  }

  #nameOf(path: string): string {
    return isWithin(this.#workspace, path) ? relative(this.#workspace, path) : path;
  }
}

function contentOf(path: string): Buffer | undefined {
  return existsSync(path) && statSync(path).isFile() ? readFileSync(path) : undefined;
}
