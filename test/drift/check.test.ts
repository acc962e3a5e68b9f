import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { resolveRelease } from '../../harness/codex/release.ts';
import { diffPaths } from '../../harness/drift/diff.ts';
import { foldSchemaFindings } from '../../harness/drift/fold.ts';
import { packagePath } from '../../harness/files.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { formatText } from '../../harness/report/text-report.ts';
import { schemaDrift } from '../../harness/schema/drift.ts';
import { folder, golden, NEW, OLD, tape } from '../support/cli.ts';
import { executable } from '../support/codex.ts';
import { FIRST_TWELVE } from '../support/goldens.ts';
import { outcome } from '../support/reports.ts';

async function check(...args) {
  const { exitCode, stdout } = await tape(['check', ...args, '--format', 'json']);
  return { exitCode, ...JSON.parse(stdout) };
}

const twelve = (version) => FIRST_TWELVE.map((name) => golden(version, name));
const NAME = '08-logged-out-turn-end';

function editedGolden(t, edit) {
  return join(folder(t, { 'edited.jsonl': edit(readFileSync(golden(NEW, NAME), 'utf8')) }), 'edited.jsonl');
}

for (const version of [OLD, NEW]) {
  t.test(`every golden of ${version} holds on its own version`, async (t) => {
    const { exitCode, findings, unchecked } = await check(
      packagePath('recordings', version),
      '--codex',
      version,
    );
    t.same({ exitCode, findings, unchecked }, { exitCode: 0, findings: [], unchecked: [] });
  });
}

t.test('each known change from the old release to the new is named once', async (t) => {
  const { exitCode, stdout } = await tape([
    'diff',
    packagePath('recordings', OLD),
    packagePath('recordings', NEW),
    '--format',
    'json',
  ]);
  const findings = JSON.parse(stdout).findings.filter(({ recording }) => twelve(OLD).includes(recording));
  t.equal(exitCode, 1);
  for (const [rule, message] of [
    ['request-refused', /^thread\/rollback is now refused/],
    ['server-request-added', /requestApproval for `cat notes.txt`/],
    ['id-changed', /^turn.id of turn\/start/],
    ['item-never-completes', /agentMessage/],
    ['value-changed', /historyMode changed from "legacy" to "paginated"/],
    ['type-changed', /codexErrorInfo/],
    ['request-accepted', /^turn\/steer is now accepted/],
  ]) {
    t.same(
      findings.filter((finding) => message.test(finding.message)).map((finding) => finding.rule),
      [rule],
    );
  }
  t.same(
    [...new Set(findings.filter(({ rule }) => rule === 'field-added').map(({ severity }) => severity))],
    ['additive'],
  );
});

t.test('check holds behaviour and schema against another release', async (t) => {
  const { exitCode, findings } = await check(golden(OLD, NAME), '--codex', NEW);
  t.equal(exitCode, 1);
  t.match(
    findings.find(({ rule }) => rule === 'type-changed'),
    { severity: 'breaking', recording: golden(OLD, NAME), path: 'params.error.codexErrorInfo' },
  );
  t.ok(findings.some(({ rule }) => rule.startsWith('schema-')));
});

t.test('months of real drift fit two screens, with every breaking finding', async (t) => {
  const report = diffPaths(packagePath('recordings', OLD), packagePath('recordings', NEW));
  const recordings = report.checked.map(readRecording);
  const schema = await schemaDrift(await resolveRelease(OLD), await resolveRelease(NEW), recordings);
  const findings = foldSchemaFindings(report.findings, schema);
  const text = formatText(outcome({ findings }), {});
  t.ok(text.split('\n').length <= 100, `${text.split('\n').length} lines`);
  const missing = findings.filter(
    ({ severity, message }) => severity === 'breaking' && !text.includes(message),
  );
  t.same(missing, []);
  t.match(text, '`inputModalities` of model/list gained "audio"');
});

t.test('a new value is named where the client decodes its type, though no frame holds one', async (t) => {
  const recordings = [readRecording(golden(OLD, '01-handshake-and-turn'))];
  const findings = await schemaDrift(await resolveRelease(OLD), await resolveRelease(NEW), recordings);
  t.match(
    formatText(outcome({ findings }), {}),
    /Additive.*SubAgentActivityKind gained the value "completed"/s,
  );
});

t.test('a golden from which a line was deleted fails, though the fresh run only adds to it', async (t) => {
  const file = editedGolden(t, (text) => text.replace(/.*"turn\/started".*\n/, ''));
  t.match(await check(file, '--codex', NEW), {
    exitCode: 1,
    findings: [{ rule: 'frame-added', severity: 'risky' }],
  });
});

t.test("a difference that the golden's own version shows here too is put down to the platform", async (t) => {
  const file = editedGolden(t, (text) =>
    text.replace(/"platform":"\w+"/, '"platform":"aix"').replace('"readOnly"', '"other"'),
  );
  const { exitCode, findings, unchecked } = await check(file, '--codex', NEW);
  t.same([exitCode, findings], [0, []]);
  t.match(unchecked, [{ reason: 'it was made on aix' }]);
});

t.test('a binary that does not start is a breaking finding with its stderr', async (t) => {
  const { binary } = await resolveRelease(NEW);
  const broken = executable(
    folder(t),
    'codex',
    `[ "$1" = --version ] && exec ${binary} "$@"; echo 'libfoo is missing' >&2; exit 1`,
  );
  const { exitCode, findings } = await check(golden(NEW, NAME), '--codex', broken);
  t.same([exitCode, findings.length], [1, 1]);
  t.match(findings[0], { rule: 'no-start', severity: 'breaking', message: 'libfoo is missing' });
});

t.test('shards share out the recordings', async (t) => {
  const [a, b] = [golden(NEW, NAME), golden(NEW, '06-probe-recipe')];
  t.same((await check(a, b, '--codex', NEW, '--shard', '2/2')).checked, [b]);
  t.match(await tape(['check', a, '--shard', '3/2']), { exitCode: 2, stderr: 'like 2/4' });
});

t.test('a temporary folder inside a repository changes nothing', async (t) => {
  const TMPDIR = folder(t, {
    '.git/HEAD': 'ref: refs/heads/main\n',
    '.codex/config.toml': 'model = "other"\n',
  });
  t.match(await tape(['check', '02-approvals-and-tools', '--codex', NEW], { env: { TMPDIR } }), {
    exitCode: 0,
  });
});
