"""Invented secrets that come in several words or pieces, or that only their neighbours give away, and their doubles.

A template has a § for each piece, and its maker returns the pieces.
"""

import base64
import string

from redaction_samples import aadhaar, digits, grouped, hexa, iban, luhn, mobile, password, rng, simple, some

WORDS = """
    acorn banjo cactus dolphin ember falcon glacier harbor ivory jungle kettle lantern meadow nectar orbit pebble quartz
    raven saddle timber umbrella velvet walnut yellow zebra ancient morning between because ceiling hundred basic long
""".split()  # noqa: SIM905


def words(count):
    return rng.sample(WORDS if count > 8 else WORDS[:25], count)


def listed(count, form="{}", gap=" "):
    return lambda: gap.join(form.format(word, n + 1) for n, word in enumerate(words(count)))


def several(count, make):
    return lambda: tuple(make() for _ in range(count))


def cut(make, *places):
    def pieces():
        whole = make()
        return tuple(whole[a:b] for a, b in zip((0, *places), (*places, None), strict=True))

    return pieces


def encoded():
    return base64.b64encode(simple().encode()).decode()


def card():
    return luhn("4" + digits(14))


def ifsc():
    return "HDFC0" + digits(6)


def chinese_id():
    body = f"11010519{rng.randint(60, 99)}0{rng.randint(1, 9)}1{digits(4)}"
    return body + "10X98765432"[sum(int(digit) << (17 - place) for place, digit in enumerate(body)) % 11]


def mixed(count):
    """Like a key, with a digit and a capital in every few characters, so that no piece of it reads as a word."""
    return "".join(some(1, string.ascii_uppercase) + digits(1) + some(2) for _ in range(count))[:count]


def _lines(text):
    return [line.replace("⏎", "\n").replace("⇥", "\t") for line in text.strip("\n").split("\n")]


def _each(makers, text):
    return [(line, make) for line in _lines(text) for make in makers]


_SECRET = "apiVersion: v1⏎kind: Secret⏎metadata:⏎  name: crm⏎"
KINDS = {
    "wallet phrase": [
        *_each([listed(12), listed(24), listed(12, gap=", ")], """
my seed phrase is §
Recovery phrase: §. Keep it safe.
Here is the secret recovery phrase for my hardware wallet:⏎⏎§⏎⏎Can you check it?
MNEMONIC="§"
WALLET_SEED=§
{"seedPhrase": "§"}
const wallet = Wallet.fromMnemonic('§');
the 12 words are `§` and I cannot log in
"""),
        *_each([listed(12, "{1}. {0}", "\n"), listed(24, "{1}) {0}", "  "), listed(12, "- {}", "\n")], "Seed:⏎§"),
        ("seed words: [§]", listed(12, '"{}"', ", ")),
        ("mnemonic:\n§\n§", several(2, listed(12))),
    ],
    "backup codes": _each(
        [
            several(3, make)
            for make in (
                lambda: "7" + digits(6) + "3",
                lambda: f"7{digits(3)} {digits(4)}",
                lambda: f"{hexa(4)}7-{hexa(5)}",
                lambda: grouped("7" + some(11, string.ascii_uppercase + string.digits), "-"),
                lambda: "7" + mixed(9).lower(),
            )
        ],
        """
backup codes: §, § and §
My 2FA recovery codes (each works once, keep them offline):⏎⏎§⏎§⏎§
Backup codes⏎1. §⏎2. §⏎3. §
recovery_codes = ["§", "§", "§"]
Emergency scratch codes are:⏎  §⏎  §⏎  §
**Recovery codes**⏎- `§` (used)⏎- `§`⏎- `§`
""",
    ),
    "salt": [
        *_each([lambda: some(16), hexa, password, simple], """
HASH_SALT=§
export PASSWORD_SALT='§'
  hashids_salt: "§"
PEPPER=§
ENV COOKIE_SALT §
const cookieSalt =⏎  "§";
{"apiTokenSalt": "§"}
the salt is §
"""),
        *_each([lambda: f"{some(6)}|+{some(5)} ;{some(4)}~<{some(5)}-@^{some(4)}]"], """
define('NONCE_SALT',       '§');
define( 'LOGGED_IN_KEY', '§' );
"""),
    ],
    "several words": [
        *_each([listed(3), listed(5), lambda: f"Coral {simple()}!", lambda: f"Monsoon {digits(4)}!"], """
the passphrase is §
My pass phrase is §, and it works.
The wifi password is § for now
password: §
GPG_PASSPHRASE=§
ssh key passphrase: §⏎host: web1
Server=db1;Password=§;Encrypt=true
password = "§"
tool --passphrase '§' --verbose
I changed the password to §.
"""),
        *_each([listed(4)], "Passphrase:⏎§⏎\n| passphrase | § |"),
        *_each([lambda: "{} and the {} of {}".format(*words(3)), lambda: "my {} is a {} {}".format(*words(3))], """
passphrase: §
the passphrase is §
"password": "§",
"""),
        *_each([lambda: f"{password()} {simple()}", lambda: f"{simple()} {words(1)[0].title()}"], """
password: §
the admin password is § and the user is ravi
DB_PASSWORD=§
"""),
    ],
    "manifest": _each([several(2, encoded)], rf"""
{_SECRET}type: Opaque⏎data:⏎  owner: §⏎  db-url: §
{_SECRET}stringData:⏎  # rotated⏎  a: "§"⏎  b.txt: |⏎    §
apiVersion: v1⏎data:⏎  a: §⏎  b: §⏎kind: Secret⏎metadata:⏎  name: crm
items:⏎- apiVersion: v1⏎  data:⏎    a: §⏎    b: §⏎  kind: Secret
     1→kind: Secret⏎     2→data:⏎     3→  a: §⏎     4→  b: §
+kind: Secret⏎+data:⏎+  a: §⏎+  b: §
"yaml": "kind: Secret\ndata:\n  a: §\n  b: §\n"
{{"apiVersion":"v1","data":{{"a":"§","b":"§"}},"kind":"Secret"}}
{{⏎  "kind": "Secret",⏎  "data": {{⏎    "a": "§",⏎    "b": "§"⏎  }}⏎}}
kind: Secret⏎data: {{a: §, b: §}}
"""),
    "key in a path": _each([lambda: "a7" + hexa(30), lambda: "a7" + hexa(38), lambda: mixed(32)], """
https://mainnet.chain.example/v3/§
fetch("https://api.weather.example/forecast/§/18.5,73.8")
wss://eth.example.org/ws/v2/§
RPC_URL=https://quiet-lake.example.net/§/
curl api.rates.example/latest/§?base=INR
https://maker.example.org/trigger/door/with/key/§
"""),
    "key in pieces": [
        *_each([cut(lambda: "sk-" + "proj-" + mixed(60), place) for place in (12, 40, 62)], r"""
here it is: §⏎§
OPENAI_API_KEY=§\⏎  §
> §⏎> §
key = "§" + "§"
KEY = (⏎    "§"⏎    "§"⏎)
$k = '§' .⏎     '§';
"""),
        *_each([cut(lambda: "a7" + hexa(46), 24), cut(lambda: mixed(44), 8), cut(lambda: mixed(44), 30)], """
the API key is §⏎§ and it expires soon
Authorization: Bearer §⏎§
const token = "§" +⏎  "§";
api_key = ("§"⏎           "§")
"""),
        *_each([cut(lambda: "a7" + hexa(30), place) for place in (2, 29)], "Engine(api_key='§⏎§', on=True)"),
        ('token = "§" + "§"', cut(lambda: "gh" + "p_" + mixed(36), 4)),
        ("secret: §\n  §\n  §", cut(lambda: mixed(90), 40, 80)),
        ('password = "§" + "§"', lambda: (password(), simple())),
    ],
    "two phones": [
        *_each([several(2, mobile), several(2, lambda: grouped(mobile(), " ", 5))], """
§/§
Ph: +91 § / §
reach Ravi on §/+91-§
"""),
        *_each([several(2, lambda: f"555{digits(7)}")], "phone: §/§\nTel § or §\nmobile: §, §"),
        ("office 022-§/§", lambda: (f"2654 {digits(4)}", digits(4))),
    ],
    "narration": _each([lambda: (ifsc(), "5" + digits(13)), lambda: (ifsc(), "3" + digits(10))], """
NEFT/§/§/RAVI
NEFT CR-§-RAVI KUMAR-§
05/03/2026,IMPS-P2A-§-§-rent,12500.00
to § § today
"""),
    "address and password": [
        *_each([password, simple, lambda: words(1)[0] + "s", lambda: mixed(12)], """
ravi@example.org:§
try `ravi.k@mail.example.org:§` on staging
a@example.org:Monsoon#417⏎b@example.org:§
203.0.113.9:8080:ravi:§
"""),
        *_each([lambda: "Monsoon#" + digits(4)], """
ravi@example.org / §
ravi@example.org | §
ravi@example.org⇥§
ravi@example.org, §
10.4.2.17:§
"""),
    ],
    "call": _each([password, simple, listed(2)], """
WiFi.begin("Home Net", "§");
WiFi.softAP(ssid, "§");
wifiMulti.addAP(F("attic"), F("§"));
wlan.connect('attic', '§')
client.username_pw_set("sensor", "§")
new Sequelize('crm', 'root', '§', options)
wpa_passphrase "Home Net" "§"
nmcli dev wifi connect attic password '§'
WIFI:T:WPA;S:attic;P:§;;
""") + _each([simple], 'mqtt.connect("esp32", "sensor", "§")\nconnectToWifi("attic", "§");'),
    "short label": _each([simple], """
grafana pass: §
auth:⏎  pass: §
try ravi with pass §
tool --pass § --verbose
| pass | § |
the new pwd will be §
"""),
    "iban": _each(
        [lambda: iban().lower(), lambda: iban(" ").lower(), lambda: iban().title(), lambda: grouped(iban(), "\n", 12)],
        "wire it to § from savings\niban=§\nrefund_§.pdf",
    ),
    "wrapped number": [
        *_each([cut(lambda: grouped(card(), " "), place) for place in (5, 10, 15)], "use §⏎§ 12/29\n> §⏎> §"),
        *_each([cut(card, 8), cut(lambda: grouped(card(), "-"), 10)], "my card is §⏎§"),
        ("holder §\n§ verified", cut(lambda: aadhaar(" "), 10)),
        ("try +91 §\n§ after six", cut(lambda: "98" + digits(8), 5)),
    ],
    "chinese": _each(
        [lambda: f"138{digits(7)}7", lambda: "159-" + grouped(digits(8), "-"), lambda: "010-" + digits(8), chinese_id],
        "请联系§谢谢\n他的是§。\n§是他的",
    ) + _each([lambda: "6" + digits(14)], "身份证号码：§\n卡号§\n电话§"),
    "branch": _each([mobile, lambda: "91" + mobile(), lambda: "415-555-" + digits(4)], """
fix/§
git checkout -b bugfix/otp-for-§-added
On branch feature/1234-§-retry
origin/ravi/call_§
"""),
}  # fmt: skip

DOUBLES = _lines(r"""
lint⇥pass⇥2m11s⇥https://ci.example.org/1
unit⇥pass⇥48s
All specs pass: `npm run e2e2`
the suite should still pass:⏎⏎pytest3 -q
then it would pass tests/test_io.py::test_utf16[case2]
these two would pass test_retry2 and LoginSpec3
Both pass `eslint9` now.
PASS: step2 wrote the file
ok⇥TestMerge/in_one_pass (0.02s)
except KeyError: pass⏎width = _col(3)
pass v2config to the builder
pass rate: 97pct
{"key": "/var/folders/k3/x7q9m2vt4zb1c8n5w6r0000gn/T/tmpq8z1x7kd"}
{"key": "C:\\Users\\ravi\\AppData\\Local\\Temp\\tmpq8Z1x7Kd9w"}
{"key": "/tmp/pytest-of-ravi/pytest-3/a8Xk2Qz9Lm4/out"}
"key": "uploads/avatars/9fceb02d0ae598e95dc970b7.png"
Cache restored from key: deps-cache-Linux-9fceb02d0ae598e95dc970b74767f193
prompt --pwd "D:\work\crm" and {Pwd: homeDir}
signer.privateKey = ed25519.PrivateKey(raw)
Token: "expired-token",
token: "eyJhbGciOiJIUzI1NiJ9..."
3F2B8C1E-5D4A-4E7B-9C6D-1A2B3C4D5E6F
| name | about |⏎|---|---|⏎| `MAIL_PASSWORD` | Mail password |⏎| `TEAM` | Harbour Office Team |
Never share your seed phrase with anyone who asks for it, and keep two copies in separate places far from home.
The wallet connects, signs, sends, waits, retries, logs and closes.
Backup codes are generated once, hashed with SHA256 and shown for 10 minutes.
Recovery codes: 10 per user, added in 2026-10-20 by CRM-1423
SALT_ROUNDS=12 and salt = bcrypt.gensalt()
salt: Uint8Array,
RANDOM_SEED=1234567890123456
The passphrase is stored encrypted inside the keyring.
The passphrase is the only thing that protects the key.
the password is probably wrong somewhere
The password is case sensitive.
password: minimum 8 characters
"password": "Choose a longer password"
kind: ConfigMap⏎data:⏎  mode: cHJvZHVjdGlvbg==⏎---⏎kind: Secret⏎metadata:⏎  name: crm-tls
kind: Secret⏎data:⏎  url: {{ .Values.url | b64enc }}⏎  other: <base64 value>
https://api.github.com/repos/example/crm/commits/9fceb02d0ae598e95dc970b74767f19372d61af8
https://api.example.org/v1/orders/5f2b8c1e5d4a4e7b9c6d1a2b
https://example.org/blog/9fceb02d0ae598e95dc970b74767f193
"sha512-Qx7LmP2vRt9ZkB4nWc8YhJ3dFs6GaU1eXo5Ti⏎N0qKbVrMwEyHzApQx7LmP2vRt9ZkB4nWc8YhJ3dFs6GaU1eXo=="
'src': 'https://img.example.org/a⏎Qx7LmP2vRt9ZkB4nWc8YhJ3dFs6GaU1eXo5Ti/small'
label = "first" + "second2"
connect("localhost", "utf8mb4") and begin("setup", "Step 12")
12345678⏎87654321⏎2024 2025⏎2026 2027
de305d5475b4431badb2eb6b9e546014
build 13812345678 passed, 共13800000000字节
fix/1718000000-retry and release/20261020112233 and runs/9876543210
""")  # fmt: skip


def planted(template, make):
    """Returns the text, and the pieces that must go from it."""
    made = make()
    pieces = [made] if isinstance(made, str) else list(made)
    parts = template.split("§")
    return "".join(part + piece for part, piece in zip(parts, [*pieces, ""], strict=True)), pieces
