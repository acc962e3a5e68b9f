import { findingsOf, type Rule } from '../findings.ts';

export const MCP_RULES = {
  'mcp-start-failed': {
    severity: 'breaking',
    summary: 'Codex cannot start the MCP server and list its tools, or the config has it disabled.',
  },
  'mcp-start-slow': {
    severity: 'risky',
    summary: 'The server starts, but takes longer than its start-up budget.',
  },
  'mcp-key-ignored': {
    severity: 'risky',
    summary:
      "The release ignores a key in the server's entry. Additive, unless it looks like a misspelt filter or approval key.",
  },
  'mcp-input-schema-invalid': {
    severity: 'risky',
    summary:
      "A tool's `inputSchema` lacks the `type` `object` that MCP requires, so the model may not know its inputs. Additive if it is hidden.",
  },
  'mcp-tool-added': {
    severity: 'risky',
    summary: 'The model can use a tool that the lock file lacks or has as hidden. Additive if it is hidden.',
  },
  'mcp-tool-removed': {
    severity: 'breaking',
    summary: 'A tool in the lock file is gone or now hidden. Additive if it was hidden.',
  },
  'mcp-denied-alias': {
    severity: 'breaking',
    summary: 'A new tool has the input schema of one that the filters hide, so it may get round them.',
  },
  'mcp-input-renamed': {
    severity: 'breaking',
    summary: "One of a tool's inputs has a new name and the same schema.",
  },
  'mcp-read-only-lost': {
    severity: 'breaking',
    summary: 'A tool is no longer annotated as read-only, so it writes now or Codex asks needlessly.',
  },
  'mcp-read-only-gained': {
    severity: 'breaking',
    summary: 'A tool is newly annotated as read-only, which lets it run unasked under `auto` and `writes`.',
  },
  'mcp-annotation-changed': {
    severity: 'risky',
    summary: 'Another annotation of a tool changed, such as `destructiveHint`.',
  },
  'mcp-approval-changed': {
    severity: 'risky',
    summary: 'Codex treats calls to a tool differently, although its annotations are the same.',
  },
  'mcp-description-changed': {
    severity: 'risky',
    summary: 'The description of a tool, or of a field in its schemas, changed. The model reads it.',
  },
  'mcp-title-changed': {
    severity: 'additive',
    summary: 'The title of a tool, or of a field in its schemas, is new or changed.',
  },
  'mcp-instructions-changed': {
    severity: 'risky',
    summary: "The server's instructions to the model changed.",
  },
  'mcp-read-failed': {
    severity: 'breaking',
    summary: "The probe's read-only call failed, or its result lacks an expected text.",
  },
  'mcp-approval-not-applied': {
    severity: 'breaking',
    summary: 'Codex does not treat calls to a tool as its approval mode says.',
  },
  'mcp-write-marked-read-only': {
    severity: 'breaking',
    summary: 'The tool that the probe writes with is annotated as read-only, so Codex runs it unasked.',
  },
  'mcp-rule-unused': {
    severity: 'additive',
    summary: 'A filter or a per-tool setting names a tool that the server does not have.',
  },
  'mcp-write-failed': {
    severity: 'breaking',
    summary: "The probe's write failed.",
  },
  'mcp-write-unconfirmed': {
    severity: 'breaking',
    summary: "The probe's write succeeded or timed out, and a new connection cannot read it back.",
  },
  'mcp-write-slow': {
    severity: 'additive',
    summary: "The probe's write timed out but did take effect, so a retry would have repeated it.",
  },
  'mcp-credential-not-enforced': {
    severity: 'breaking',
    summary:
      'The server works with a missing or wrong credential. Risky if it only lists its tools; additive on stdio.',
  },
  'mcp-outage-not-reported': {
    severity: 'breaking',
    summary: 'With the server unavailable, Codex does not behave as `required` says.',
  },
  'mcp-denial-not-enforced': {
    severity: 'breaking',
    summary: 'A tool that the filters deny can still be listed or called.',
  },
} satisfies Record<string, Rule>;

export const mcpFinding = findingsOf(MCP_RULES);
