import { FORMS, INNOCENT, VALUES } from './forms.ts';

/** Lines of source text that look private, or like something that a recording renumbers or stands in for. */
export const SOURCE_LINES = [
  ...String.raw`
router.get('/home/feed', feed);
@app.route("/Users/list")
export const feed = load('/home/user/feed.json');
WORKDIR /workspace
COPY . /workspace/app/
ENV CODEX_HOME=/codex-home HOME=/home/builder USER=builder
cd /tmp/build-1 && ls /var/folders/ab/cdefgh12/T/
let path = r"C:\Users\Public\a.txt"; let mine = r"C:\Users\dana\a.txt";
authors = ["Jane Roe <jane@made-up-corp.io>"]
git remote add origin https://jane:op3nsesame@git.made-up-corp.io/a.git
DATABASE_URL=postgres://postgres:postgres@localhost:5432/app
resp, err := http.Get("http://127.0.0.1:49152/health")
curl localhost:4601 -H "Authorization: Bearer t0ken-for-tests-only"
INSERT INTO orders (id) VALUES ('5b1f0c52-7d3e-4a61-9c08-2e6f4a7b9d10');
static let none = UUID(uuidString: "00000000-0000-7000-8000-000000000001")
open("sessions/2025/03/04/rollout-2025-03-04T10-11-12.jsonl")
FROM node@sha256:73cb3858a687a8494ca3323053016282f3dad39d42cf62ca4e79dda2aac7d9ac
expect(shown).toBe('redacted-secret-1 for redacted-email-1@example.test');
{"accountId": "acct-7f3a9c21e4", "email": "jane@made-up-corp.io", "createdAt": 1798896337}
-rw-r--r-- 1 wilhelmina staff 12 Jan  1 09:00 geese.txt
puts "größe: #{名前} 🦆"	# tab and trailing blanks⎵⎵
printf '%s\n' "$HOME" 'a\\b' "$&" '$1'
`
    .trim()
    .replaceAll('⎵', ' ')
    .split('\n'),
  ...INNOCENT,
  ...FORMS.map((form, index) => form.replace('§', () => VALUES[index % VALUES.length])),
];
