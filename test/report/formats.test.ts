import fc from 'fast-check';
import { basename, dirname } from 'node:path';
import t from 'tap';
import { formatAnnotations } from '../../harness/report/github.ts';
import { formatJson } from '../../harness/report/json.ts';
import { formatJunit } from '../../harness/report/junit.ts';
import { formatMarkdown } from '../../harness/report/markdown.ts';
import { formatText } from '../../harness/report/text-report.ts';
import { formatFinding } from '../../harness/report/text.ts';
import { excerpts } from '../../harness/report/wording.ts';
import { finding, monthsOfDrift, outcome, saying, UNRULY } from '../support/reports.ts';

const FORMATS = { formatText, formatJson, formatJunit, formatMarkdown, formatAnnotations };

t.test('a finding says where, what, and what to do next', async (t) => {
  const mismatch = finding({
    rule: 'answer-differs',
    message: 'the answer differs',
    recording: 'approve.jsonl',
    line: 18,
    changes: [{ path: 'result.decision', before: 'accept', after: 'decline' }],
    sides: ['recorded', 'sent'],
    also: [{ recording: 'b.jsonl', line: 4 }],
    hint: 'Record it again.',
  });
  t.same(formatFinding(mismatch).split('\n'), [
    'approve.jsonl:18  the answer differs  [answer-differs]',
    '  result.decision',
    '  - "accept"     recorded',
    '  + "decline"    sent',
    '  also b.jsonl:4',
    'Record it again.',
  ]);
});

t.test('long values are cut around where they differ', async (t) => {
  const filler = fc.string({ unit: fc.constantFrom('a', ' ', '😀'), maxLength: 200, size: 'max' });
  const property = fc.property(filler, filler, (head, tail) => {
    const [before, after] = excerpts({ path: '', before: `${head}X${tail}`, after: `${head}Y${tail}` }, 40);
    return before.includes('X') && after.includes('Y') && before.length <= 40 && before.isWellFormed();
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 1 }));
});

t.test('months of drift fit two screens, worst first, and --verbose has it all', async (t) => {
  const drift = outcome(monthsOfDrift());
  for (const format of [formatText, formatMarkdown]) {
    const text = format(drift, {});
    t.ok(text.split('\n').length <= 120, `${format.name}: ${text.split('\n').length} lines`);
    t.match(text, /breaking 5.*risky 0.*risky 23.*added-0`? \(100\).*f0, f4/s);
    t.equal(text.match(/Record again/g).length, 1);
    t.equal(format(drift, { verbose: true }).match(/new field/g).length, 400);
  }
  const strict = formatText(outcome(monthsOfDrift(), { failOn: 'additive' }), {});
  t.equal(strict.match(/new field/g).length, 400, 'what fails the run is not folded');
});

t.test('past forty findings each risky one takes a line, under its recording', async (t) => {
  const changes = [{ path: 'result.a', before: 1, after: 2 }];
  const findings = Array.from({ length: 50 }, (_, n) =>
    finding({ recording: `${n % 2}.jsonl`, line: 50 - n, changes }),
  );
  const lines = formatText(outcome({ findings }), {}).split('\n');
  t.same(lines.slice(2, 6), [
    'Risky (50)',
    '0.jsonl',
    '    2  a value changed  [value-changed]',
    '    4  a value changed  [value-changed]',
  ]);
  t.equal(lines.indexOf('1.jsonl'), 29);
});

t.test('below a breaking finding, many risky ones are sampled by rule and counted', async (t) => {
  const findings = [
    finding({ severity: 'breaking' }),
    ...Array.from({ length: 200 }, (_, n) => finding({ message: `common ${n}` })),
    finding({ rule: 'value-added', message: 'the rare one' }),
  ];
  for (const format of [formatText, formatMarkdown, formatAnnotations]) {
    const text = format(outcome({ findings }), {});
    t.ok(text.split('\n').length < 40, format.name);
    t.match(text, 'the rare one');
    t.match(text, /value-changed`? \(179/);
  }
});

t.test('a long list of unchecked places names each method once', async (t) => {
  const unchecked = ['a', 'a', 'b', 'a', 'c'].map((method, n) => ({
    recording: 'x.jsonl',
    line: n + 1,
    method,
    reason: 'why',
  }));
  t.match(formatText(outcome({ unchecked }), {}), 'Not checked (5)\nx.jsonl:1 a, b, c  why');
  t.match(formatText(outcome({ unchecked }), { verbose: true }), 'x.jsonl:4 a');
});

t.test('every format gives the reasons for unchecked, accepted and stale items', async (t) => {
  const accept = [
    { rule: 'gone', reason: 'we never read it' },
    { rule: 'old-rule', reason: 'fixed in May' },
  ];
  const drift = outcome(monthsOfDrift(), { accept, rulesInPlay: ['gone', 'old-rule'] });
  for (const [name, format] of Object.entries(FORMATS)) {
    const text = format(drift, {});
    for (const part of ['fs/remove', 'it is never re-sent', 'we never read it', 'fixed in May']) {
      t.ok(text.includes(part), `${name}: ${part}`);
    }
  }
});

t.test('no format lets a control character through', async (t) => {
  for (const format of [formatText, formatJunit, formatMarkdown, formatAnnotations]) {
    t.notMatch(
      format(outcome(saying(UNRULY)), {}).replaceAll('\n', ''),
      /[\p{Cc}\p{Cs}\u202e]/u,
      format.name,
    );
  }
});

t.test('JSON has the seven keys, null where a finding lacks one', async (t) => {
  t.strictSame(JSON.parse(formatJson(outcome({ findings: [finding({ method: undefined })] }))).findings, [
    { ...finding(), method: null, path: null, recording: null, line: null },
  ]);
});

t.test('JUnit passes only what was checked and holds', async (t) => {
  const xml = formatJunit(
    outcome({
      checked: ['good', 'bad', 'also-bad', 'partial'],
      findings: [finding({ recording: 'bad', also: [{ recording: 'also-bad' }] })],
      unchecked: [{ recording: 'partial', reason: 'no control run', substantial: true }],
    }),
    {},
  );
  t.match(xml, 'tests="3" failures="1" errors="0" skipped="1"');
  t.same(xml.match(/<testcase [^>]*\/>/g), ['<testcase classname="checked" name="good"/>']);
});

t.test('annotations escape their properties and their message', async (t) => {
  const odd = finding({
    severity: 'breaking',
    recording: 'a,b:c%.jsonl',
    line: 2,
    message: '50%',
    hint: 'x: y',
  });
  t.equal(
    formatAnnotations(outcome({ findings: [odd] }), {}).split('\n')[0],
    '::error file=a%2Cb%3Ac%25.jsonl,line=2,title=breaking%3A value-changed::50%25%0Ax: y',
  );
  const commands = formatAnnotations(outcome(saying(UNRULY)), {}).match(/^.{1,9}/gm);
  t.same(commands, ['::warning', '::error f', '::notice ']);
});

t.test('an annotation names its file from the root of the checkout', async (t) => {
  t.intercept(process, 'env', { value: { ...process.env, GITHUB_WORKSPACE: dirname(process.cwd()) } });
  const annotations = formatAnnotations(outcome({ findings: [finding({ recording: 'a.jsonl' })] }), {});
  t.match(annotations, `file=${basename(process.cwd())}/a.jsonl,`);
});

t.test('a log holds no runner command in the older spelling', async (t) => {
  for (const format of [formatText, formatMarkdown, formatAnnotations]) {
    t.notMatch(format(outcome(saying('a ###[add-mask]b')), {}), '##[', format.name);
  }
});

t.test('Markdown keeps text as text', async (t) => {
  const markdown = (fields) => formatMarkdown(outcome({ findings: [finding(fields)] }), {});
  t.match(
    markdown({ message: '<b>*a*</b> [x](y) a_b _c_' }),
    String.raw`\<b\>\*a\*\</b\> \[x\](y) a_b \_c\_`,
  );
  t.match(markdown({ message: 'ask @someone about #12, `a b`.' }), 'ask `@someone` about `#12,` `a b`.');
  t.match(markdown({ message: '1. first' }), String.raw`- 1\. first`);
  t.match(markdown({ recording: 'a`b' }), '`` a`b ``');
  t.match(markdown({ detail: '```' }), '  ````diff\n  | ```\n  ````\n');
});

t.test('Markdown fits a comment, and still says what was not checked', async (t) => {
  const findings = Array.from({ length: 3000 }, () =>
    finding({ severity: 'breaking', message: 'é'.repeat(300) }),
  );
  const flood = outcome({ ...monthsOfDrift(), findings });
  const markdown = formatMarkdown(flood, {});
  t.ok(Buffer.byteLength(markdown) < 65_536);
  t.match(markdown, /\d+ more items did not fit.*it is never re-sent/s);
  t.ok(Buffer.byteLength(formatMarkdown(flood, { verbose: true })) < 1024 ** 2);
});
