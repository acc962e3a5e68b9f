import type { Config } from '../../config/config.ts';
import { loadConfig } from '../../config/load.ts';
import { TapeError } from '../../errors.ts';
import type { Finding, Report } from '../../findings.ts';
import { judge, type Outcome } from '../../report/outcome.ts';
import { formatFinding } from '../../report/text.ts';
import type { TapeContext } from '../back-end.ts';
import { Executables, type StandIn } from '../launcher/executables.ts';
import type { Launch } from '../launcher/link.ts';
import { openServedTape } from '../open.ts';
import {
  checkFields,
  checkOptions,
  checkValue,
  COUNT,
  isAmount,
  MAX_SECONDS,
  TEXT,
  type ValueCheck,
} from '../options.ts';
import type { ServedTape, TapeMode } from '../served-tape.ts';
import { waitFor, type WaitParams } from './wait.ts';

export interface Opened extends Pick<StandIn, 'path' | 'env'> {
  tape: number;
  mode: TapeMode;
}

/** A finding, with the lines that `run` would print for it. */
export type PrintedFinding = Finding & { text: string };

interface OpenTape {
  served: ServedTape;
  standIn: StandIn;
  config: Config;
  closed: AbortController;
  verdict?: Promise<{ findings: PrintedFinding[] }>;
}

type Params = Record<string, unknown>;

const MILLISECONDS: ValueCheck = [
  (value) => isAmount(value, MAX_SECONDS * 1000),
  `a number from 0 to ${MAX_SECONDS * 1000}`,
];

/** The methods of `codex-tape control`, with the parameters that each takes beside `tape`. */
export const CONTROL_METHODS = {
  open: undefined,
  sent: { method: TEXT },
  launches: {},
  waitFor: { method: TEXT, nth: COUNT, hold: TEXT, timeoutMs: MILLISECONDS },
  release: { hold: TEXT },
  verify: {},
  close: {},
} satisfies Record<string, Record<string, ValueCheck> | undefined>;

export type ControlMethod = keyof typeof CONTROL_METHODS;

/** The tape server for tests that open and steer their own tapes. */
export class ControlServer {
  readonly #remark: TapeContext['remark'];
  /** It is made for the first tape, so that a caller hears of its errors. */
  #executables: Executables | undefined;
  readonly #tapes = new Map<unknown, OpenTape>();

  constructor(remark: TapeContext['remark']) {
    this.#remark = remark;
  }

  async call(method: ControlMethod, { tape: number, ...params }: Params): Promise<object> {
    if (method === 'open') return this.#open(params);
    const tape = this.#tapes.get(number);
    const given: WaitParams = checkFields(params, CONTROL_METHODS[method], `parameter of ${method}`);
    // A fixture may close a tape that the test has closed already.
    if (!tape && method === 'close' && number !== undefined) return {};
    if (!tape) {
      throw new TapeError('usage', `there is no open tape ${JSON.stringify(number ?? null)}`, {
        hint: 'Give `tape` the value that `open` returned.',
      });
    }

    const { served } = tape;
    switch (method) {
      case 'sent':
        return served.flush().then(() => ({ frames: served.traffic.sent(given.method) }));
      case 'launches':
        return served.flush().then(() => ({
          launches: served.launches.map(({ args, cwd, env }): Launch => ({ args, cwd, env })),
        }));
      case 'waitFor': {
        const fails = (finding: Finding) =>
          judgeBy(tape.config, { title: '', checked: [], findings: [finding], unchecked: [] }).exitCode === 1;
        return { frame: await waitFor(served, given, tape.closed.signal, fails) };
      }
      case 'release':
        checkValue('hold', given.hold, TEXT);
        served.edits.release(given.hold!);
        return {};
      case 'verify':
        // Real Codex is stopped for its verdict, so that can be given once only.
        return served.mode === 'replay' ? verify(tape) : (tape.verdict ??= verify(tape));
      case 'close':
        this.#tapes.delete(number);
        return close(tape).then(() => ({}));
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#tapes.values()].map(close));
    this.#executables?.close();
  }

  async #open({ file, ...options }: Params): Promise<Opened> {
    checkValue('file', file, TEXT);
    this.#executables ??= new Executables();
    const config = await loadConfig();
    const served = await openServedTape(file as string, checkOptions(options), {
      config,
      remark: this.#remark,
    });
    const standIn = this.#executables.add((launcher) => void served.accept(launcher));
    const { path, env, address } = standIn;
    this.#tapes.set(address.executable, { served, standIn, config, closed: new AbortController() });
    return { tape: address.executable, path, env, mode: served.mode };
  }
}

function judgeBy({ accept }: Config, report: Report): Outcome {
  return judge(report, { failOn: 'risky', accept, rulesInPlay: [] });
}

async function verify({ served, config }: OpenTape): Promise<{ findings: PrintedFinding[] }> {
  const { exitCode, findings, unchecked } = judgeBy(config, await served.verify());
  if (exitCode !== 2)
    return { findings: findings.map((finding) => ({ ...finding, text: formatFinding(finding) })) };
  throw new TapeError('unavailable', unchecked.map(({ reason }) => `${served.file}: ${reason}`).join('\n'));
}

function close({ served, standIn, closed }: OpenTape): Promise<void> {
  closed.abort();
  standIn.remove();
  return served.close();
}
