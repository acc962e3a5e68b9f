import type { Account } from '../../backend/account.ts';
import { messagesOf } from '../../conversation/conversation.ts';
import type { Unchecked } from '../../findings.ts';
import { parseInvocation } from '../../protocol/command-line.ts';
import { PROBES } from '../../protocol/resend.ts';
import type { RecordedProcess, Recording } from '../../recording/format.ts';
import { cut } from '../../report/wording.ts';
import { arrayAt, stringAt, type JsonObject } from '../../wire/json.ts';
import { actionsOf, type Action, type Skip } from './actions.ts';
import { PlanFixtures } from './fixtures.ts';
import { accountOf, ranWithoutRetries } from './home.ts';
import { objectAt } from './item-steps.ts';
import { SettingsFilter } from './settings.ts';

export interface ProcessPlan {
  recorded: RecordedProcess;
  args: string[];
  /** Processes with the same name here share a home. */
  home: string;
  account: Account;
  config: JsonObject;
  /** Empty for a probe such as `--version`. */
  actions: Action[];
}

/** The scenario that a recording implies. Its turns run one after the other, whatever they did when recorded. */
export interface Plan {
  processes: ProcessPlan[];
  fixtures: PlanFixtures;
  retries: boolean;
  /** What it leaves out. */
  skipped: Unchecked[];
}

export function planOf(recording: Recording): Plan {
  const fixtures = new PlanFixtures();
  const skipped: Unchecked[] = [];
  const skip: Skip = (reason, place, substantial = false) =>
    skipped.push({ recording: recording.path, ...place, reason, substantial });
  const processes = recording.processes.flatMap((recorded) => planProcess(recorded, fixtures, skip) ?? []);
  return { processes, fixtures, retries: !ranWithoutRetries(recording), skipped };
}

function planProcess(recorded: RecordedProcess, fixtures: PlanFixtures, skip: Skip): ProcessPlan | undefined {
  const { meta, line } = recorded;
  const given = Array.isArray(meta.cmd) ? meta.cmd.slice(1).map(String) : ['app-server'];
  const messages = messagesOf(recorded);
  const { serves, effect } = parseInvocation(given);
  const isProbe = PROBES.test(given.join(' '));
  if (!isProbe && !serves && !messages.some(({ role }) => role === 'handshake')) {
    const runsTurn = effect === 'runs-turn';
    const advice = runsTurn ? '. To check it, give `check` your tests after `--`' : '';
    skip(`the command \`codex ${cut(given.join(' '), 60)}\` is not run again${advice}`, { line }, runsTurn);
    return undefined;
  }
  if (!isProbe && messages.length > 0 && messages.every(({ entry }) => entry.kind === 'server')) {
    skip('it has no client frames, so there is nothing to send again', { line }, true);
    return undefined;
  }

  const notPassedOn = (what: string) => skip(`${what} is not passed on`, { line });
  const settings = new SettingsFilter(fixtures.providers, notPassedOn);
  const omitted = arrayAt(meta, 'setup', 'omitted').filter((key) => typeof key === 'string');
  if (omitted.length > 0) skip(`its home's config is not repeated in full: ${omitted.join(', ')}`, { line });
  else if (
    meta.home &&
    meta.setup === undefined &&
    meta.format !== undefined &&
    ranWithoutRetries({ path: '', processes: [recorded] })
  ) {
    skip("it has not kept its home's config. Record it again to have that checked", { line });
  }
  const common = {
    recorded,
    home: stringAt(meta, 'env_extra', 'CODEX_HOME') ?? '',
    account: accountOf(meta, messages),
    config: settings.table(objectAt(meta.setup, 'config')),
  };
  if (isProbe) return { ...common, args: given, actions: [] };

  for (const name of Object.keys(objectAt(meta, 'env_extra')))
    if (name !== 'CODEX_HOME') notPassedOn(`the variable ${name}`);
  const args = settings.arguments(given);
  if (!args.includes('app-server')) args.push('app-server');
  const actions = actionsOf(meta, messages, fixtures, skip);
  if (actions.some(({ closesThread }) => closesThread)) common.config.thread_unload_delay_secs = 0;
  return { ...common, args, actions };
}

export function actionsIn({ processes }: Plan): Action[] {
  return processes.flatMap(({ actions }) => actions);
}
