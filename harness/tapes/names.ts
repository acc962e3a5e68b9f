import { existsSync, readdirSync } from 'node:fs';
import { digestOf } from './digest.ts';

const LONGEST = 100;
const PLAIN = new RegExp(String.raw`^\w[\w.-]{0,${LONGEST}}$`);
/** Windows keeps these names for devices, and a name that ends in a digest could be another test's. */
const RESERVED = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|-[\da-f]{12}$/i;

/** The test that a launch belongs to. pytest adds the phase to its variable, as in `test_a.py::test_b (call)`. */
export function testNameOf({ CODEX_TAPE_NAME, PYTEST_CURRENT_TEST }: Record<string, string>): string {
  return CODEX_TAPE_NAME || PYTEST_CURRENT_TEST?.replace(/ \((?:setup|call|teardown)\)$/, '') || 'default';
}

/** Gives each test a file name that every system allows and that no other test has, whatever the case of its letters. */
export class TapeNames {
  readonly #taken: Set<string>;
  readonly #takenInLowerCase: Set<string>;

  constructor(folder: string) {
    const files = existsSync(folder) ? readdirSync(folder) : [];
    this.#taken = new Set(files.flatMap((file) => /^(.+)\.jsonl$/.exec(file)?.[1] ?? []));
    this.#takenInLowerCase = new Set([...this.#taken].map((name) => name.toLowerCase()));
  }

  /** The name without an extension. Ask once for each test. */
  take(test: string): string {
    const isPlain = PLAIN.test(test) && !RESERVED.test(test);
    if (isPlain && this.#taken.has(test)) return test;
    const readable = test
      .replace(/[^\w.-]+/g, '-')
      .slice(-LONGEST)
      .replace(/^[.-]+|[.-]+$/g, '');
    const coded = `${readable.replace(/^(\w{3}\d?)\./, '$1-') || 'test'}-${digestOf(test)}`;
    if (!isPlain || this.#taken.has(coded) || this.#takenInLowerCase.has(test.toLowerCase())) return coded;
    this.#takenInLowerCase.add(test.toLowerCase());
    return test;
  }
}
