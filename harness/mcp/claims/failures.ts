import { join } from 'node:path';
import { MCP_ERRORS } from '../../protocol/mcp-settings.ts';
import { some } from '../../report/wording.ts';
import { callTool } from '../calls.ts';
import { mcpFinding } from '../rules.ts';
import { startStub } from '../stub.ts';
import { joinResults, type Facts, type ClaimResult } from './claim.ts';
import { checkCredential } from './credential.ts';

/** Claim 6. */
export async function checkFailures(facts: Facts): Promise<ClaimResult> {
  return joinResults(await Promise.all([checkCredential(facts), checkOutage(facts), checkDenial(facts)]));
}

async function checkOutage({ tested }: Facts): Promise<ClaimResult> {
  const { stage, fixtures } = tested.context;
  const { url, required = false } = tested.entry;
  const address =
    url === undefined
      ? { command: join(stage.workspace, 'no-such-command') }
      : (await fixtures.start({ transport: 'http', fail: 'start' })).entry;
  const connected = await tested.start({ ...address, required });
  const surprise = (message: string) => ({ findings: [mcpFinding('mcp-outage-not-reported', { message })] });

  if (connected.error !== undefined) {
    if (required) return { evidence: ['when it is unavailable, no thread starts, since it is required'] };
    return surprise('the server is optional, yet no thread starts while it is unavailable');
  }
  if (required) return surprise('the server is required, yet a thread starts while it is unavailable');
  const { status } = await connected.thread.waitFor<{ status: string }>(
    'mcpServer/startupStatus/updated',
    ({ status }) => status !== 'starting',
  );
  if (status !== 'failed') return surprise(`Codex reports an unavailable server as ${status}`);
  return {
    evidence: [
      'when it is unavailable, the client is told and threads go on without it, since it is optional',
    ],
  };
}

/** On a stub, because a denial that does not hold runs the tool. */
async function checkDenial({ tested, tools, stub: usual }: Facts): Promise<ClaimResult> {
  const { enabled_tools, disabled_tools } = tested.entry;
  const names = [...tools.keys()];
  const configured = names.filter(
    (name) => disabled_tools?.includes(name) || enabled_tools?.includes(name) === false,
  );
  const isTrial = configured.length === 0;
  const denied = isTrial ? names.slice(0, 1) : configured;
  if (denied.length === 0) return { unchecked: ['the server has no tool to deny'] };

  const stub = isTrial ? await startStub(tested, tools, { disabled_tools: denied }) : usual;
  const answers = await Promise.all(denied.map((tool) => callTool(stub, { tool, args: {} })));
  const findings = denied
    .filter(
      (name, index) => stub.visible.has(name) || !MCP_ERRORS.deniedTool.test(answers[index]?.text ?? ''),
    )
    .map((method) =>
      mcpFinding('mcp-denial-not-enforced', { message: `${method} is denied, yet within reach`, method }),
    );
  if (findings.length > 0) return { findings };
  const which = isTrial
    ? `no tool is denied, so ${denied.join()} was for this test:`
    : `denied (${some(denied, 5)}):`;
  return { evidence: [`${which} neither listed nor callable`] };
}
