// Ways to write a secret down. `§` marks the value, and each form is tried with several made-up values.

export const FORMS = String.raw`
DB_PASSWORD=§
export STRIPE_SECRET=§
export STRIPE_KEY="§"
set API_TOKEN=§
$env:API_KEY = '§'
setenv DB_PASSWORD §
ENV SERVICE_TOKEN §
ARG NPM_TOKEN=§
docker run -e POSTGRES_PASSWORD=§ postgres
DB_PASSWORD ?= §
const clientSecret: string = '§';
private static final String API_KEY = "§";
let api_key: &'static str = "§";
var dbPassword string = "§"
password := "§"
secret := []byte("§")
char password[32] = "§";
#define WIFI_PASSWORD "§"
Dim password As String = "§"
api_key: Optional[str] = "§"
password: SecretStr = Field(default="§")
let token = String::from("§");
password <- "§"
$config['db_password'] = '§';
:api_key => "§"
define('DB_PASSWORD', '§');
os.environ['SERVICE_TOKEN'] = '§'
os.getenv("DB_PASSWORD", "§")
process.env.JWT_SECRET || '§'
headers.put("X-Auth-Token", "§");
dataSource.setPassword("§");
connect(user="ann", passwd="§")
if (password === "§") {
parser.add_argument("--token", default="§")
{"clientSecret":"§","scope":"all"}
{\"password\": \"§\"}
{"name": "API_TOKEN", "value": "§"}
{"password": {"value": "§"}}
password      = "§"
db.password=§
spring.datasource.password: §
  password: §
  password: |⏎    §
password =⏎  "§"
- name: SMTP_PASSWORD⏎  value: "§"
DB_PASSWORD: ${'$'}{DB_PASSWORD:-§}
variable "db_password" {⏎  type = string⏎  default = "§"⏎}
<password>§</password>
<ns:apiKey>§</ns:apiKey>
<password><![CDATA[§]]></password>
let api_key = r#"§"#;
password = %q(§)
<add key="SmtpPassword" value="§" />
<key>APIKey</key>⏎<string>§</string>
<user name="ann" password="§"/>
ALTER ROLE ann PASSWORD '§';
CREATE USER 'ann'@'%' IDENTIFIED BY '§';
Host=db;Username=ann;Password=§;Database=app
machine example.com⏎  login ann⏎  password §
//registry.example.com/:_authToken=§
requirepass §
mysqldump -u ann -p§ app
sshpass -p '§' scp a b:
podman login -u ann -p § registry.example.com
redis-cli -h cache -a § ping
curl -u 'ann:§' https://example.com
echo '§' | docker login --password-stdin
keytool -list -storepass §
serve --db-password § --port 80
serve --api-key=§
gh secret set DEPLOY_TOKEN --body "§"
public string Password { get; set; } = "§";
requests.get(url, auth=("ann", "§"))
- { name: DB_PASSWORD, value: § }
<input value="§" name="password">
id,password,role⏎1,§,admin
 name | api_key⏎------+--------⏎ ann  | §
db:5432:app:ann:§
openssl rsa -passin pass:§
vault kv put app/db password=§
X-Api-Key: §
The password for admin is §
Your API key: §
**Password:** §
| password | § |
API_TOKEN⇥§
get a token https://example.com/?password=§&next=${'a'.repeat(300)}
val dbPassword: String by lazy { "§" }
NSString *const kAPIKey = @"§";
local redis_password = [[§]]
(def api-token "§")
{db_password, <<"§">>},
std::string const token{"§"};
$cred = ConvertTo-SecureString "§" -AsPlainText -Force
set -gx OPENAI_API_KEY §
01 DB-PASSWORD PIC X(20) VALUE '§'.
<string name="maps_api_key" translatable="false">§</string>
snmp-server community § RO
- ParameterKey: DBPassword⏎  ParameterValue: §
ftp.login("ann", "§")
DriverManager.getConnection(url, "ann", "§");
@Value("${'$'}{db.password:§}")
private_key_passphrase = <<EOT⏎§⏎EOT
Password ....... §
<param-name>password</param-name>⏎<param-value>§</param-value>
await page.fill('#password', '§');
?form=password%3D§%26user%3Dann
secret_id     §
htpasswd -nb ann §
␛[1mDB_PASSWORD␛[0m=§
`
  .trim()
  .split('\n')
  .map((form) => form.replaceAll('⏎', '\n').replaceAll('⇥', '\t').replaceAll('␛', '\u001b'));

/** Made up. Each has two halves, and neither may survive. */
export const VALUES = [
  'Kx7mQ2vLp9Rw4T',
  'f3a91c07be5d28e4',
  'Kx7m&Q2v#Lp9Rw',
  '$x7mQ2v!Lp9*Rw',
  'Kx7m/Q2v+Lp9Rw==',
];

/** Code and prose that name a secret and hold none. */
export const INNOCENT = String.raw`
const token = await getToken(); password: string; secret = base64Value; key: Uint8Array
api_key = os.environ["OPENAI_API_KEY"]; API_KEY=$OPENAI_API_KEY; TOKEN=process.env.TOKEN
if (token === "identifier") return { token: "keyword", password: "Password" };
MAX_TOKENS=4096 TOKEN_FILE=/run/token PWD=/workspace --max-tokens 100000
A bearer token, the Bearer authentication scheme, Basic usage. Authorization: Bearer <token>
const token = 'identifier_expression';
password: "Must be at least 8 characters"
password = input("Password: ")
self.password = password
password = args.password
function login(user: string, password: string): Promise<Session2> {
password: z.string().min(8),
const secret = crypto.randomBytes(32).toString('base64');
fetch(url, { credentials: 'same-origin' })
fields = ["username", "password", "address2"]
<input type="password" name="password" autocomplete="current-password">
const ACCESS_TOKEN = "access_token";
DB_PASSWORD=⏎DB_HOST=db1.internal
DB_PASSWORD=${'$'}{DB_PASSWORD}
token: ${'$'}{{ secrets.GITHUB_TOKEN }}
password:⏎  minLength: 8
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      name: db⏎      key: password
password VARCHAR(255) NOT NULL,
Password string ${'`'}json:"password"${'`'}
pub secret_key: [u8; 32],
private X509Certificate2 signingKey = LoadKey(path);
<li key="item1">
cache_key = "user:42:profile"
3f9a2c1 Fix token refresh⏎8b7d6e5 Add password reset
The token expired at 2026-01-01T10:00:00Z
Token usage: 1200 tokens in 3.5s
password reset failed for id=7f3a9c21
API_KEY=your-api-key-here
mkdir -p build2/out && docker run -p 8080:80 app
mysql -u root -p app_db
url = "https://example.com/?token=" + token + "&v=2"
PASS src/auth/token.test.ts
y = W@x.data
get a token https://example.com/app/a1b2c3d4
return this.finishToken(types$1.dot)
tokens = tokenizer.encode(text, add_special_tokens=False)
def check_password(self, raw_password: str) -> bool:
const PASSWORD_REGEX = /^(?=.*\d)(?=.*[a-z]).{8,}$/;
ssh_authorized_keys: ~/.ssh/id_ed25519.pub
token_type = "Bearer"
ALTER TABLE users ADD COLUMN password_digest varchar(72);
map.put("key1", "value1");
import { useAuth0 } from '@auth0/auth0-react';
credentials = service_account.Credentials.from_service_account_file("sa-prod1.json")
secret: !Ref DatabaseSecret2
auth required pam_unix.so try_first_pass nullok
cookie = request.cookies.get("session_id")
assert response.json()["token"] == expected_token1
const keys = ['user1', 'user2'];
auth0Domain: 'dev-tenant1.us.auth0.com'
"integrity": "sha512-Zq7Lm2Xw9Rt4Vb6Nk1Hs8Jd3Fg5Pc0YaUeQi=="
ok  	github.com/acme/auth	0.012s
fn token(&self) -> Option<&Token> { self.tokens.get(self.pos) }
except jwt.ExpiredSignatureError as e2:
The password must contain at least 1 digit and 1 symbol.
t('auth.password.label')
Access-Control-Allow-Credentials: true
KEY_F1 = 0x70
passenger_id = "A1234567"
keyword = "python3"
tokenize("hello2world")
commit 3f9a2c1d8b7e6a5f4c3d2e1f0a9b8c7d6e5f4a3b (HEAD -> fix/token-refresh2)
password_file: /run/secrets/db_password
write to test@example.com or Ann Lee <ann@mail.example.org>
drwxr-xr-x 2 root root 4096 Jan  1 09:00 src
`
  .trim()
  .split('\n')
  .map((text) => text.replaceAll('⏎', '\n'));
