import t from 'tap';
import { Redactor } from '../../harness/redact/redactor.ts';
import { FORMS, INNOCENT, VALUES } from './forms.ts';

const hide = (text) => new Redactor().text(text);

t.test("a secret's literal is hidden whole, and nothing else is", async (t) => {
  const wrong = FORMS.flatMap((form) =>
    VALUES.flatMap((value) => {
      const hidden = hide(`${form.replace('§', () => value)}\n`);
      return hidden === `${form.replace('§', 'redacted-secret-1')}\n` && hide(hidden) === hidden
        ? []
        : hidden;
    }),
  );
  t.same(wrong, []);
});

t.test('a password of plain words is hidden where it is surely a value', async (t) => {
  const texts = [
    'DB_PASSWORD=§',
    'password: §',
    'password = "§"',
    '<password>§</password>',
    "PASSWORD '§'",
    'setPassword("§")',
    '--password §',
    'machine a login ann password §',
  ];
  for (const form of texts)
    t.equal(hide(form.replace('§', 'opensesame')), form.replace('§', 'redacted-secret-1'));
  t.equal(hide('passphrase: green horse battery\n'), 'passphrase: redacted-secret-1\n');
});

t.test('code that only names a secret is unchanged', async (t) => {
  t.same(
    INNOCENT.map(hide).filter((text, index) => text !== INNOCENT[index]),
    [],
  );
});

t.test("a person's name is hidden beside an address and in a listing", async (t) => {
  const email = 'redacted-email-1@example.test';
  const cases = {
    'Author: Zoë van Dijk <zoe@corp.io>': `Author: redacted-user-1 <${email}>`,
    'Signed-off-by: zoe d <zoe@corp.io>': `Signed-off-by: redacted-user-1 <${email}>`,
    'please ask Zoë Dijk (zoe@corp.io)': `please ask redacted-user-1 (${email})`,
    'authors = ["Zoë Dijk <zoe@corp.io>"]': `authors = ["redacted-user-1 <${email}>"]`,
    '{name = "Zoë Dijk", email = "zoe@corp.io"}': `{name = "redacted-user-1", email = "${email}"}`,
    'user.email=zoe@corp.io\nuser.name=Zoë Dijk\n': `user.email=${email}\nuser.name=redacted-user-1\n`,
    '-rw-r--r--. 1 zoe zoe 12 Jan 1 a': '-rw-r--r--. 1 redacted-user-1 redacted-user-1 12 Jan 1 a',
    'drwxr-xr-x@  3 zoe  staff  96 Jan 1 a': 'drwxr-xr-x@  3 redacted-user-1  staff  96 Jan 1 a',
    '-rw-r--r-- zoe/users 12 2026-01-01 a': '-rw-r--r-- redacted-user-1/users 12 2026-01-01 a',
  };
  for (const [text, hidden] of Object.entries(cases)) t.equal(hide(text), hidden);
  t.same(new Redactor().value({ name: 'Zoë', email: 'zoe@corp.io' }), { name: 'redacted-user-1', email });
});
