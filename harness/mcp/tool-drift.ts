import type { Change, Finding } from '../findings.ts';
import { diffSchemas } from '../schema/diff.ts';
import { differences } from '../wire/difference.ts';
import { arrayAt, isObject, valueAt, type Json, type JsonObject } from '../wire/json.ts';
import { formatPath } from '../wire/path.ts';
import type { LockedTool, Surface } from './lock.ts';
import { mcpFinding } from './rules.ts';

/** How a server differs from its lock file. A finding about a tool has the tool's name as its `method`. */
export function toolDrift(locked: Surface, current: Surface): Finding[] {
  const [before, after] = [new Map(Object.entries(locked.tools)), new Map(Object.entries(current.tools))];
  const denied = [...before, ...after].filter(([, { hidden }]) => hidden);

  const findings = [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((name) => {
    const [old, tool] = [before.get(name), after.get(name)];
    const isOutOfReach = [old, tool].every((side) => !side || side.hidden);
    return driftOf(name, old, tool, denied).map((finding): Finding => ({
      ...finding,
      method: name,
      severity: isOutOfReach ? 'additive' : finding.severity,
    }));
  });
  const changes = changesAt('instructions', locked, current);
  if (changes.length === 0) return findings;
  const message = "the server's instructions changed";
  return [...findings, mcpFinding('mcp-instructions-changed', { message, path: 'instructions', changes })];
}

type Denied = [name: string, tool: LockedTool][];

function driftOf(name: string, old: LockedTool | undefined, tool: LockedTool | undefined, denied: Denied) {
  if (!tool) return [mcpFinding('mcp-tool-removed', { message: `the tool ${name} is gone` })];
  if (!old) return [newTool(name, tool, denied)];
  if (old.hidden && !tool.hidden) {
    return [mcpFinding('mcp-tool-added', { message: `the filters no longer hide the tool ${name}` })];
  }
  if (!old.hidden && tool.hidden) {
    return [mcpFinding('mcp-tool-removed', { message: `the filters now hide the tool ${name}` })];
  }
  return [...conductDrift(name, old, tool), ...schemaDrift(name, old, tool), ...textDrift(name, old, tool)];
}

function newTool(name: string, tool: LockedTool, denied: Denied): Finding {
  const detail = tool.description;
  const [original] = denied.find(([, other]) => !tool.hidden && isAlike(tool, other)) ?? [];
  if (original !== undefined) {
    const message = `the new tool ${name} has the input schema of the denied tool ${original}`;
    return mcpFinding('mcp-denied-alias', { message, detail });
  }
  const message = `the tool ${name} is new${tool.hidden ? ', and the filters hide it' : ''}`;
  return mcpFinding('mcp-tool-added', { message, detail });
}

/** Any two tools without inputs have one schema, so those must share their description too. */
function isAlike(a: LockedTool, b: LockedTool): boolean {
  const hasInputs = Object.keys(inputsOf(a.inputSchema)).length > 0;
  return (hasInputs || a.description === b.description) && isSameSchema(a.inputSchema, b.inputSchema);
}

/** Annotations decide the approval, so a change to both is one finding. */
function conductDrift(name: string, old: LockedTool, tool: LockedTool): Finding[] {
  const annotations = changesAt('annotations', old, tool).filter(({ path }) => path !== 'annotations.title');
  const changes = [...annotations, ...changesAt('approval', old, tool)];
  const [was, is] = [old, tool].map((side) => valueAt(side.annotations, 'readOnlyHint') === true);
  if (changes.length === 0) return [];
  if (was !== is) {
    const message = `${name} is ${is ? 'now' : 'no longer'} annotated as read-only`;
    return [mcpFinding(is ? 'mcp-read-only-gained' : 'mcp-read-only-lost', { message, changes })];
  }
  return annotations.length > 0
    ? [mcpFinding('mcp-annotation-changed', { message: `the annotations of ${name} changed`, changes })]
    : [mcpFinding('mcp-approval-changed', { message: `the effective approval of ${name} changed`, changes })];
}

function schemaDrift(name: string, old: LockedTool, tool: LockedTool): Finding[] {
  const [from, to] = renamedInput(old.inputSchema, tool.inputSchema) ?? [];
  const isRenamed = from !== undefined && to !== undefined;
  const message = `the input ${from} of ${name} is now called ${to}`;
  const expected = isRenamed ? withInputRenamed(old.inputSchema, from, to) : old.inputSchema;
  return [
    ...(isRenamed ? [mcpFinding('mcp-input-renamed', { message, path: formatPath([from]) })] : []),
    ...diffSchemas(expected, tool.inputSchema, 'sent', `${name} input`),
    ...diffSchemas(old.outputSchema ?? {}, tool.outputSchema ?? {}, 'received', `${name} output`),
  ];
}

/** The schema differ passes over prose. The prose of a new field is reported with that field. */
function textDrift(name: string, old: LockedTool, tool: LockedTool): Finding[] {
  const texts = differences(withAnnotations(old), withAnnotations(tool)).filter(
    ({ before, after }) => typeof (after ?? before) === 'string',
  );
  return (['description', 'title'] as const).flatMap((key) => {
    const changes = texts
      .filter(({ path }) => path.at(-1) === key)
      .map(({ path, before, after }) => ({ path: formatPath(path), before, after }));
    const message = `the ${key} of ${name} changed`;
    return changes.length === 0 ? [] : mcpFinding(`mcp-${key}-changed`, { message, changes });
  });
}

function withAnnotations(tool: LockedTool): LockedTool {
  return { ...tool, annotations: tool.annotations ?? {} };
}

/** Exactly one input went and one came, and they take the same values. */
function renamedInput(before: JsonObject, after: JsonObject): [from: string, to: string] | undefined {
  const [old, current] = [inputsOf(before), inputsOf(after)];
  const only = (a: JsonObject, b: JsonObject) => Object.keys(a).filter((key) => !Object.hasOwn(b, key));
  const [[from, ...gone], [to, ...come]] = [only(old, current), only(current, old)];
  if (from === undefined || to === undefined || gone.length + come.length > 0) return undefined;
  return isSameSchema(old[from] ?? {}, current[to] ?? {}) ? [from, to] : undefined;
}

function withInputRenamed(schema: JsonObject, from: string, to: string): JsonObject {
  const { [from]: input, ...others } = inputsOf(schema);
  const required = arrayAt(schema, 'required').map((key) => (key === from ? to : key));
  return { ...schema, properties: { ...others, [to]: input }, required };
}

function inputsOf({ properties }: JsonObject): JsonObject {
  return isObject(properties) ? properties : {};
}

function isSameSchema(a: Json, b: Json): boolean {
  return diffSchemas(a, b, 'sent', '').length === 0;
}

function changesAt(key: string, old: JsonObject, current: JsonObject): Change[] {
  // A tool with no annotations and one with an empty table of them say the same.
  const empty = isObject(old[key] ?? current[key]) ? {} : undefined;
  return differences(old[key] ?? empty, current[key] ?? empty).map(({ path, before, after }) => ({
    path: formatPath([key, ...path]),
    before,
    after,
  }));
}
