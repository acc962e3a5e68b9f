// A client that names files below its project in every usual way, and checks the paths that it is told.
// Its argument is a JSON list of further requests, whose outcomes it prints.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const server = spawn('codex', ['app-server'], { stdio: ['pipe', 'pipe', 'inherit'] });
const closed = once(server, 'close');
const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
const heard = [];
let lastId = 0;

async function until(fits) {
  while (!heard.some(fits)) heard.push(JSON.parse((await lines.next()).value));
  return heard.find(fits);
}

function call(method, params) {
  server.stdin.write(`${JSON.stringify({ id: ++lastId, method, params })}\n`);
  return until(({ id }) => id === lastId);
}

const item = async (type) =>
  (await until(({ method, params }) => method === 'item/completed' && params.item.type === type)).params.item;

const { codexHome } = (await call('initialize', { clientInfo: { name: 'paths', version: '1' } })).result;
assert.equal(codexHome, resolve(codexHome));

const plan = resolve('notes', 'plan.txt');
assert.equal(atob((await call('fs/readFile', { path: plan })).result.dataBase64), 'Ship it\n');

const settings = { cwd: resolve('notes'), approvalPolicy: 'never', sandbox: 'danger-full-access' };
const { thread } = (await call('thread/start', settings)).result;
assert.equal(thread.cwd, settings.cwd);
assert.equal(thread.path, join(codexHome, thread.path.slice(codexHome.length)));

const draft = join(tmpdir(), `draft-${process.pid}`, 'a.md');
const input = [`Copy ${plan} now`, pathToFileURL(plan).href, `See ${join('notes', 'plan.txt')}`, draft];
await call('turn/start', { threadId: thread.id, input: input.map((text) => ({ type: 'text', text })) });
await until(({ method }) => method === 'turn/completed');
assert.deepEqual(
  (await item('userMessage')).content.map(({ text }) => text),
  input,
);
assert.equal((await item('fileChange')).changes[0].path, resolve('notes', 'done', 'copy.txt'));
assert.equal((await item('commandExecution')).aggregatedOutput.trim(), '42');

const outcomes = [];
for (const request of JSON.parse(process.argv[2] ?? '[]')) outcomes.push(await call(...request));
console.log(JSON.stringify(outcomes));
server.stdin.end();
await closed;
