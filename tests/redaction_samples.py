"""Invented private values, the many ways in which people write them, and lines that only look as if they held one."""

import base64
import random
import re
import string

ALNUM = string.ascii_letters + string.digits
rng = random.Random(7)


def some(count, alphabet=ALNUM):
    return "".join(rng.choices(alphabet, k=count))


def digits(count):
    return some(count, string.digits)


def hexa(count=32):
    return some(count, "0123456789abcdef")


def key():
    return some(rng.choice([24, 32, 40]))


def word():
    return rng.choice(["marigold", "swordfish", "pineapple", "jalebi", "kingfisher"])


def password():
    stem = rng.choice([some(6, string.ascii_lowercase).title(), "Monsoon", "Tr0mbone"])
    return stem + rng.choice("#!_@$%*-.") + digits(rng.choice([3, 4])) + rng.choice(["", "", "x", "!"])


def simple():
    return word() + digits(2)


def luhn(body):
    total = sum(sum(divmod(int(d) * (2 - i % 2), 10)) for i, d in enumerate(reversed(body)))
    return body + str(-total % 10)


def grouped(number, gap, size=4):
    return gap.join(number[i : i + size] for i in range(0, len(number), size))


def aadhaar(gap=""):
    from presidio_analyzer.predefined_recognizers import InAadhaarRecognizer

    body = some(1, "2345") + digits(10)
    return grouped(next(body + d for d in string.digits if InAadhaarRecognizer().validate_result(body + d)), gap)


def iban(gap=""):
    body = digits(18)
    return grouped(f"DE{98 - int(body + '131400') % 97:02}{body}", gap)


def pan():
    return some(3, string.ascii_uppercase) + "P" + some(1, string.ascii_uppercase) + digits(4) + "K"


def mobile():
    return some(1, "6789") + digits(8) + some(1, "13579")


def email():
    return f"{some(5, string.ascii_lowercase)}.{some(6, string.ascii_lowercase)}@example.org"


def ip():
    return f"{rng.choice(['10.44.7', '192.168.14', '203.0.113'])}.{rng.randint(11, 250)}"


def jwt():
    parts = (b'{"alg":"HS256"}', f'{{"sub":"{some(9)}"}}'.encode(), some(32).encode())
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def _lines(text):
    return [line.replace("⏎", "\n") for line in text.strip("\n").split("\n")]


def _each(makers, text):
    return [(template, make) for template in _lines(text) for make in makers]


_PEM = "-----BEGIN " + "PRIVATE KEY-----"
PRIVATE = [
    *_each([password, simple, lambda: some(14)], r"""
the password is § for now
Password for the staging box is §.
my pwd is §
pw: §
I changed the root password to § yesterday
the wifi password's §
use § as the password
§ is the new admin password
log in as admin with password §
password - §
password → §
Password (staging): §
the password we use on the old box is §, don't share it
Here is the password:⏎§
Here's the DB password:⏎⏎```⏎§⏎```
What is the password?⏎§
**Password:** §
**Password**: `§`
- password: **§**
the password is “§”
login: admin / §
admin / § works on the portal
my password, §, stopped working
the new one is § (password for prod)
ftp_login($c, "crm", "§");
creds are admin:§
username admin, password §
user: ravi pass: §
mera password § hai
पासवर्ड: §
Passwort: §
DB_PASS=§
export PGPASSWORD='§'
set SMTP_PASSWORD=§
$env:DB_PASSWORD = "§"
MYSQL_PWD=§ mysql -u root
DB_PASSWORD_PROD=§
- POSTGRES_PASSWORD=§
POSTGRES_PASSWORD: §
password = §
spring.datasource.password=§
{"user": "crm", "password": "§"}
{"body": "{\"password\": \"§\", \"n\": 1}"}
"log": "user=crm\npassword=§\nport=5432"
'password' => '§',
$db_pass = '§';
dbPassword := "§"
password: str = "§"
password = os.getenv("DB_PASSWORD", "§")
const password = process.env.PASSWORD || '§';
PASSWORD=${DB_PASSWORD:-§}
define('DB_PASSWORD', '§');
ds.setPassword("§");
<password>§</password>
<add key="SmtpPassword" value="§" />
- name: DB_PASSWORD⏎  value: §
Server=db1;Uid=sa;Pwd=§;Encrypt=true
host=db1 user=crm password=§ dbname=crm
https://intranet.example.org/login?user=crm&password=§&next=home
mongodb+srv://crm:§@cluster0.example.net/crm
redis://:§@cache:6379/0
crm:§@tcp(db1:3306)/crm
sqlplus scott/§@orcl
db1:5432:crm:app:§
bindpw §
[smtp.example.net]:587 mailer:§
mysqldump -h db1 -u root -p'§' crm > crm.sql
sshpass -p § ssh deploy@web1
curl -s -u admin:§ https://ci.example.org/job
docker login -u ci -p § registry.example.org
redis-cli -h cache -a § ping
sqlcmd -S db1 -U sa -P § -Q "select 1"
tool --password § --verbose
tool --db-password=§
echo '§' | sudo -S reboot
machine ftp.example.org login crm password §
CREATE USER crm IDENTIFIED BY '§';
ALTER ROLE crm WITH PASSWORD '§';
INSERT INTO users (name, password) VALUES ('ravi', '§');
mysqli_connect("db1", "root", "§", "crm");
requests.get(url, auth=("crm", "§"))
server.login("reports", "§")
ConvertTo-SecureString "§" -AsPlainText -Force
| Password | § |
| host | user | password |⏎|---|---|---|⏎| db1 | crm | § |
user,password,role⏎crm,§,owner
"""),
    *_each([word], """
the password is §
The password for the router is §.
password: §
DB_PASSWORD=§
password = "§"
I set the password to §
postgres://crm:§@db1/crm
"""),
    *_each([lambda: " ".join(rng.sample(["horse", "staple", "mango", "violin", "tundra"], 4))], """
passphrase: §
the passphrase is "§"
"""),
    *_each([lambda: some(5) + "&;" + some(3) + ")=" + some(4)], """
password: §
DB_PASSWORD='§'
the password is §
"""),
    *_each([key, hexa], r"""
the API key is §
my token for the staging API is §
here's the key: §
use this token § for the import
the client secret is `§`
API key:⏎§
use § as the API key
AWS_SECRET_ACCESS_KEY=§
aws_secret_access_key = §
STRIPE_KEY=§
SECRET_KEY = '§'
apiKey: "§",
{"access_token":"§","expires_in":3600}
{\"refresh_token\":\"§\"}
X-API-Key: §
Authorization: Token §
Authorization: Basic §==
headers = {"Authorization": "Bearer §"}
PRIVATE-TOKEN: §
Cookie: theme=dark; sessionid=§
Set-Cookie: crm=§; Path=/; HttpOnly
https://api.example.org/v1/items?api_key=§&page=2
https://maps.example.org/tile?key=§
https://files.example.org/a.csv?sv=2024&sig=§
redirect=https%3A%2F%2Fexample.org%3Ftoken%3D§
https://oauth2:§@git.example.org/crm.git
https://§@git.example.org/crm.git
https://hooks.slack.com/services/T01/B02/§
AccountName=crm;AccountKey=§==;EndpointSuffix=core
//registry.example.org/:_authToken=§
tool --token §
https://example.org/reset?code=§
curl -u §: https://api.example.org
new Client("§") // api key
<ApiKey>§</ApiKey>
"""),
    *_each(
        [
            jwt,
            lambda: "sk-" + "ant-api03-" + some(80, ALNUM + "-_") + "AA",
            lambda: "xox" + f"b-{digits(12)}-{digits(12)}-{some(24)}",
            lambda: "sk_" + "live_" + some(24),
            lambda: "gl" + "pat-" + some(20),
            lambda: "shp" + "at_" + hexa(),
            lambda: "AK" + "IA" + some(16, string.ascii_uppercase),
            lambda: f"{digits(10)}:AA{some(33)}",
            lambda: some(40, ALNUM + "/+"),
        ],
        "I pasted § by mistake\n§",
    ),
    (f"{_PEM}\n§\n-----END " + "PRIVATE KEY-----", lambda: some(64) + "\n" + some(64) + "\n" + some(9)),
    (f'"private_key": "{_PEM}\\n§\\n-----END ' + 'PRIVATE KEY-----\\n"', lambda: some(64) + "\\n" + some(20)),
    (f"{_PEM}\n  §\nand then it was cut off", lambda: some(64)),
    *_each([lambda: digits(6)], "the OTP is §\nATM PIN: §\nthe password is §"),
    *_each([pan, lambda: pan().lower()], "his PAN (§) failed\nkyc_§.pdf\nname,pan\\nravi,§\n§"),
    *_each([aadhaar, lambda: aadhaar(" "), lambda: aadhaar("-"), lambda: aadhaar("\u00a0")], "holder § verified\n§"),
    *_each([lambda: grouped("7" + digits(11), " ")], "Aadhar no. §\nआधार: §\n\"aadhaarNumber\": \"§\""),
    ("Aadhaar §", lambda: aadhaar(" ").translate({48 + i: 0x966 + i for i in range(10)})),
    *_each(
        [mobile, lambda: grouped(mobile(), " ", 5), lambda: grouped(mobile(), "\u2011", 5)],
        "Ravi § will call\n+91-§\n(+91) §\nwhatsapp 0§\n\"phone\": \"§\"\nhttps://wa.me/91§\nravi,§,Pune",
    ),
    *_each(
        [
            lambda: f"(415) 555-{digits(4)}",
            lambda: f"415.555.{digits(4)}",
            lambda: f"+1 415 555 {digits(4)}",
            lambda: f"+49 (0)30 {digits(7)}",
            lambda: f"+33 6 {grouped(digits(8), ' ', 2)}",
            lambda: f"020 7946 0{digits(3)}",
            lambda: f"022-2{digits(1)}45 {digits(4)}".replace("-2", "-26", 1).replace("45 ", "4 "),
        ],
        "try § after six",
    ),
    *_each([lambda: luhn("4" + digits(14)), lambda: grouped(luhn("52" + digits(13)), " ")], "paid with § today"),
    *_each([iban, lambda: iban(" ")], "wire it to § from savings"),
    *_each([lambda: "3" + digits(13)], "A/c No. §\nbank account number is §\naccount_no=§"),
    ("branch §", lambda: "HDFC0" + digits(6)),
    ("billed to §", lambda: f"27{pan()}1Z5"),
    ("pay §@okhdfcbank", lambda: some(8, string.ascii_lowercase)),
    ("SSN §", lambda: f"4{digits(2)}-{digits(2)}-{digits(4)}"),
    ("passport no. §", lambda: "M" + digits(7)),
    *_each(
        [email, lambda: email().upper(), lambda: email().replace(".", "+", 1)],
        "[mail](mailto:§)\nto=§&cc=\n\"to\":\"§\"\nfirst\\n§\n**§**\nfrom §.json",
    ),
    ("?email=§", lambda: email().replace("@", "%40")),
    ("write to §", lambda: email().replace("@", " [at] ").replace(".org", " [dot] org")),
    *_each([ip], "host=§\n§/24\nthe box (§) is down.\nit is at §.\nfrom\\n§\nscp a.txt root@§:/srv"),
    *_each([lambda: f"fe80::{hexa(3)}1:{hexa(4)}", lambda: f"2001:db8::{digits(4)}"], "inet6 §/64\naddr:§"),
    *_each([lambda: "Monsoon#" + digits(4)], """
it rejects § though that is the right password
try logging in with ravi and §
wifi: Office / §
root:§
"""),
    *_each([simple], r"""
net use Z: \\files\share /user:CORP\ravi §
#define WIFI_PASS "§"
az keyvault secret set --vault-name kv --name db-password --value §
UPDATE users SET digest = crypt('§', gen_salt('bf'))
jwt.sign({ id }, "§")
snmp-server community § RO
smtp_pass §
the pw I gave you (§) is wrong
sign in as tester using §
"""),
    *_each([hexa], """
gh secret set DEPLOY_TOKEN --body "§"
git config --global github.token §
client = Client(account, "§")
the AUTH string is §
"""),
    *_each([lambda: grouped("7" + some(19).upper(), "-", 5)], "licence key §\nbackup codes:⏎4f9a1-77c02⏎§"),
    *_each([lambda: "4" + digits(5)], "§ is your verification code\natm pin §\nthe access code is §"),
    *_each([lambda: ip().replace(".", "-")], "ec2-§.compute-1.amazonaws.com\nubuntu@ip-§:~$"),
]  # fmt: skip

HARMLESS = _lines(r"""
The password policy is NIST-800-63B.
Switch the password hash to scrypt-N16384.
password = models.CharField(max_length=128)
We moved to React@18 before the password page was built.
2024 is the year PIN login ships.
The license key is validated offline, and backup codes are SHA256-hashed.
#define MAX_PASSWORD_LEN 128
Run gh secret set NPM_TOKEN before releasing.
git config credential.helper manager-core
client = MongoClient("mongodb://localhost:27017")
chown root:www-data2024 /srv
We decided that the password is hashed with argon2id, not bcrypt.
The password is never logged.
the password is wrong
The password is mandatory.
The password must be at least 12 characters.
Password: must contain a digit
The password policy is strict.
Passwords are hashed with PBKDF2-SHA256 and 600000 rounds.
Store the password in 1Password or Vault.
The password is in the .env file.
Move the password to Vault.
The password reset link is valid for 24h.
Password reset is tracked in CRM-1423 and fixed in 9fceb02.
Change the password field to varchar(255).
The password for db01 is kept in KeePass.
the password is `DB_PASSWORD` from the environment
Send the password over TLS1.3 only.
What is the password policy?⏎Twelve characters.
The token is refreshed every 15 minutes.
The token is a JWT signed with RS256.
The API key is read from GEMINI_API_KEY.
Use a bearer token, not Basic authentication.
The secret is stored in AWS Secrets Manager.
The key is user_id and the primary key is 3f2b8c1e-5d4a-4e7b-9c6d-1a2b3c4d5e6f.
Token refresh was fixed in commit 9fceb02d0ae598e95dc970b74767f19372d61af8.
Key decision: use Postgres16 for the CRM.
Login with OAuth2 and Auth0.
All 42 tests pass: test_login2 was the last.
--- PASS: TestLogin2FA (0.01s)
password = request.form["password"]
password = getpass()
password: z.string().min(8),
password: req.body.password
user = User(password=hashed_password)
connect(user=user, password=password)
self.password = password
password: Optional[str] = None
password?: string;
Password string `json:"password"`
password VARCHAR(255) NOT NULL,
if password == "":
const [password, setPassword] = useState('');
<input type="password" name="password" placeholder="Password" />
"password": "Password is required"
PASSWORD_MIN_LENGTH=12
password_file: /run/secrets/db
DB_PASSWORD=
DB_PASSWORD=<your-password>
DB_PASSWORD=********
DB_PASSWORD=$DB_PASSWORD
API_KEY=your_api_key_here
OPENAI_API_KEY=sk-...
token: ${{ secrets.GITHUB_TOKEN }}
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
headers = {"Authorization": f"Bearer {token}"}
token = await getAccessToken(scope)
token = tokens[0]
token_type: "bearer"
id-token: write
secretName: crm-tls-2024
credentials: 'include'
"input_tokens": 1234567, "output_tokens": 89
key={item.id}
key: "user:1234:profile"
cache_key = "9fceb02d0ae598e95dc970b74767f193"
postgres://user:${PASSWORD}@localhost:5432/crm
postgres://localhost:5432/crm
http://localhost:3000/@vite/client
mysql -u root -p crm
mkdir -p build/out2 && docker run -p 8080:80 web
PWD=/home/ravi/crm2
use the --password flag
git clone git@github.com:example/crm.git
ssh deploy@web1.example.org
logo@2x.png and lodash@4.17.21 and pkg@v1.2.3-beta.rc
@pytest.mark.parametrize and y = a@b
image: web@sha256:9fceb02d0ae598e95dc970b74767f19372d61af89fceb02d0ae598e95dc970b7
"integrity": "sha512-Qx7LmP2vRt9ZkB4nWc8YhJ3dFs6GaU1eXo5TiN0qKbVrMwEyHzAp=="
toolu_01Xk7LmP2vRt9ZkB4nWc8YhJ and call_Qx7LmP2vRt9ZkB4nWc8YhJ3d
https://docs.google.com/spreadsheets/d/1Qx7LmP2vRt9ZkB4nWc8YhJ3dFs6GaU1eXo5TiN0qKbV/edit
AbstractSingletonProxyFactoryBeanV2ForHTTPClientsTest
the task-runner-configuration-service uses sk-learn
version 1.2.3.4, Chrome/120.0.0.0, rails 7.0.4.3 and OID 1.3.6.1.4.1
Bump nokogiri from 1.13.10.1 to 1.14.0.2
10.0.0.0/16, 255.255.255.0, 8.8.8.8 and ::1
a[1::2], Foo::Bar, dead::beef and 11:22:33
order id 9876543210 and a size of 8589934592 bytes
https://github.com/example/crm/actions/runs/9876543210
ts 1433521234.000012 and 20261020112233
2026-10-20 11:22:33 +0530 and 20-10-2026 1122
pi is 3.14159265358979 and the total is 1,234,567,890
@@ -1234,56 +1234,78 @@
1 2 3 4 5 6 7 8 9 10 11 12 13
AWS account 123456789012 behind nginx/1.18.0.2
the password is ASCII
ports 8080 8081 8082
00000000-0000-4000-8000-123456789012
the mobile app had 12000000 views
account created 2026-10-20
pin numpy to 2024 and pin 13 is the LED
the card is 1200x800 px
| name | password |⏎|---|---|⏎| type | string |⏎| required | yes |
""")  # fmt: skip


def plant(template, value):
    return template.replace("§", value)


def shows(value, template, text):
    """Whether any four characters of the value are still there, outside the tags."""
    text = re.sub(r"\[[A-Z_]+_[0-9a-f]{6}\]", "\0", text)
    return any(value[i : i + 4] in text and value[i : i + 4] not in template for i in range(len(value) - 3))
