export { TapeError, type ErrorCode } from './errors.ts';
export type { Finding, Severity } from './findings.ts';
export type { ClientMethod, ParamsOf, ResultOf, ServerMethod } from './protocol/declared.ts';
export type { Frame } from './wire/frame.ts';
export type { Json, JsonObject } from './wire/json.ts';

export { openTape, type Tape, type TapeStreams, type Wait } from './tapes/control/tape.ts';
export type { TapeOptions } from './tapes/options.ts';
export type { Addition, CheckedEdit as Edit } from './edits/edit.ts';
export type { FaultName, FaultSpec } from './edits/faults/catalog.ts';

export {
  scenario,
  type Scenario,
  type ScenarioContext,
  type ScenarioOptions,
  type Setup,
} from './scenario/define.ts';
export type { Codex, CommandResult } from './scenario/codex.ts';
export type { Outcome, RpcError, Where } from './scenario/scope.ts';
export type { FinishedTurn, Input, Thread, Turn } from './scenario/thread.ts';
export type { Account } from './backend/account.ts';
export type { Model } from './backend/model.ts';
export { addFile, type Gate, type Reply, type Script, type Step } from './backend/script.ts';
export type { McpCall, McpFixture, McpServer, McpTool } from './scenario/mcp/fixture.ts';
export { UNLISTED_MODEL, type ModelView } from './protocol/mcp-model.ts';
