import { existsSync } from 'node:fs';
import type { Release } from '../codex/release.ts';
import { messageOf, TapeError } from '../errors.ts';
import { openStage } from '../record/stage.ts';
import type { ReportWithClaims } from '../report/claims.ts';
import { Fixtures } from '../scenario/mcp/fixtures.ts';
import { ServerUnderTest } from './server-under-test.ts';
import { checkApprovals } from './claims/approval.ts';
import type { Facts, ClaimResult } from './claims/claim.ts';
import { checkFailures } from './claims/failures.ts';
import { checkRead } from './claims/read.ts';
import { checkStartup } from './claims/startup.ts';
import { checkSurface, surfaceOf, type Locking } from './claims/surface.ts';
import { checkWrite } from './claims/write.ts';
import { defaultLockFile, readLock } from './lock.ts';
import { lendLogin, logIn } from './login.ts';
import { loadProbe, type Probe } from './probe.ts';
import { reportOf } from './report.ts';
import { Secrets } from './secrets.ts';
import { startStub, tryApprovals } from './stub.ts';
import { findTarget } from './target.ts';

export interface AcceptanceOptions {
  release: Release;
  /** A Codex config file to read in place of the user's layers. */
  config?: string;
  probe?: string;
  lock?: string;
  update?: boolean;
  /** Hosts that Codex may reach besides the server's own. */
  allowHosts: string[];
  /** Logs in for this run, in place of a stored login, and shows the address to open. */
  onLogin?: (url: string) => void;
}

/** Checks the six claims about one MCP server through real Codex. */
export async function acceptServer(name: string, options: AcceptanceOptions): Promise<ReportWithClaims> {
  const { release, update = false, lock: file = defaultLockFile(name) } = options;
  const probe = options.probe === undefined ? {} : await loadProbe(options.probe, name);
  const locking = {
    file,
    update,
    lock: update || !existsSync(file) ? undefined : await readLock(file, name),
  };
  const target = await findTarget(name, options.config, release);
  const { url, bearer_token_env_var } = target.entry;
  const secrets = new Secrets(target.entry);

  const ownHost = url === undefined ? [] : [new URL(url).hostname.replace(/^\[|\]$/g, '')];
  const stage = await openStage({ release, allowHosts: [...ownHost, ...options.allowHosts] });
  const fixtures = new Fixtures(stage);
  const tested = new ServerUnderTest({ stage, fixtures, meta: {} }, target);
  let endLoan: (() => Promise<void>) | undefined;
  try {
    await tested.open();
    if (options.onLogin) await logIn(tested.codex, name, options.onLogin);
    else if (url !== undefined && bearer_token_env_var === undefined)
      endLoan = await lendLogin(tested.codex, name);
    await secrets.learnFrom(tested.credentialFiles);
    const results = await checkClaims(tested, probe, locking, secrets);
    if (fixtures.failure !== undefined) throw new TapeError('unavailable', fixtures.failure);
    const recorded = await stage.finish();
    await secrets.learnFrom(tested.credentialFiles);
    return reportOf({ target, release, results, recorded, secrets });
  } catch (error) {
    await secrets.learnFrom(tested.credentialFiles);
    const { code = 'unavailable', hint } = error instanceof TapeError ? error : {};
    throw new TapeError(code, secrets.hide(fixtures.failure ?? messageOf(error)), { hint });
  } finally {
    fixtures.close();
    await Promise.resolve(endLoan?.()).finally(() => stage.close());
  }
}

/** One result for each claim, in order. Only the first, if the server does not start. */
async function checkClaims(
  tested: ServerUnderTest,
  probe: Probe,
  locking: Locking,
  secrets: Secrets,
): Promise<ClaimResult[]> {
  const { running, ...startup } = await checkStartup(tested, probe);
  if (!running) return [startup];

  const stub = await startStub(tested, running.tools);
  const facts: Facts = { ...running, tested, probe, stub, approvals: await tryApprovals(tested, stub) };
  const surface = await surfaceOf(facts);
  await secrets.learnFrom(tested.credentialFiles);
  return [
    startup,
    await checkSurface(facts, secrets.hide(surface), locking),
    await checkRead(facts),
    checkApprovals(facts),
    await checkWrite(facts),
    await checkFailures(facts),
  ];
}
