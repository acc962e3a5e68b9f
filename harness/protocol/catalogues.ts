import type { Frame } from '../wire/frame.ts';
import { stringAt, type Json } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';

/** A list that Codex ships, and whose entries come, go and are reworded from week to week. */
export interface Catalogue {
  /** Where the list stands in the response. */
  path: Path;
  /** Whether Codex shipped this entry. One that the user made is compared like any other value. */
  ships(entry: Json): boolean;
}

const WHOLE_LIST: Catalogue = { path: ['result', 'data'], ships: () => true };

/** By the method that lists them. */
export const CATALOGUES = new Map<string, Catalogue>([
  ['model/list', WHOLE_LIST],
  ['experimentalFeature/list', WHOLE_LIST],
  [
    'skills/list',
    { path: ['result', 'data', '*', 'skills'], ships: (skill) => stringAt(skill, 'scope') === 'system' },
  ],
]);

/** Fields of an entry that hold names or prose. Any other text is taken for an enum's value. */
const CONTENT =
  /(^|\.)(id|model|\w*[nN]ame|\w*[dD]escription|\w*[pP]ath|icon\w*|upgrade\w*|availabilityNux|announcement|\w*Tiers?|brandColor|defaultPrompt)(\.|$)/;

export function isCatalogueContent(field: string, value: string): boolean {
  return CONTENT.test(field) || /\s/.test(value);
}

/** Fields that follow from the catalogue's default model, unless the client chose their value. */
export const MODEL_DEFAULTS = new Map([
  ['model', 'the default model'],
  ['fromModel', 'the default model'],
  ['reasoningEffort', "the model's default effort"],
  ['modelContextWindow', "the model's context window"],
]);

/** The model that a warning says is not in the catalogue. Codex gives this warning no code. */
export function unknownModelOf({ method, params }: Frame): string | undefined {
  if (method !== 'warning') return undefined;
  return /^Model metadata for `([^`]+)` not found/.exec(stringAt(params, 'message') ?? '')?.[1];
}
