import base64
import quopri
import random
import re
import unittest

from council.material.secrets import MASK, mask, spans
from tests.bench import masking
from tests.support.samples import SECRETS_FOLDER

# Made up, and put together here so that no scanner takes this file for a leak.
RANDOM = "q7Zk2Lm9Xv4Bn8Rt5Wy1Cd6Fg3Hj0PsAeU2i"
BODY = [RANDOM + RANDOM[::-1][:28], RANDOM[::-1] + "+/" + RANDOM[:26], "Zk2Lm9=="]
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))

SECRETS = [
    ("The key is {}.", "sk-proj-" + RANDOM),
    ("我的密钥是{}，请保密", "sk-" + RANDOM),
    ("git clone https://{}@github.com/a/b", "ghp_" + RANDOM),
    ("id: {}", "AKIA" + RANDOM[:16].upper()),
    ("{}", "xoxb-1234567890-" + RANDOM),
    ("{}", "AIza" + RANDOM),
    ("cookie {}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
    ("curl -H 'Authorization: Bearer {}'", RANDOM),
    ("Authorization: Basic {}", "dXNlcjpodW50ZXIy"),
    ("postgres://app:{}@db.internal:5432/app", "swordfish"),
    ("redis://:{}@cache", "p@ss!w0rd"),
    ("https://example.com/?access_token={}&page=2", RANDOM),
    ('password = "{}"', "swordfish"),
    ('password = "{}"', "correct horse battery staple"),
    ('db_password: str = "{}"', "hunter2"),
    ('{{"dbPassword": "{}", "user": "ann"}}', "hunter2"),
    ('"{{\\"password\\": \\"{}\\"}}"', "hunter2"),
    ("+DB_PASSWORD={}", "swordfish"),
    ("  POSTGRES_PASSWORD: {}", "swordfish"),
    ("  password: {}", "hunter2"),
    ("password: {}", "password123"),
    ("password={}", "swordfish"),
    ("password: {}", "Summer.2024"),
    ("password: {}", "admin_2024"),
    ("DB_PASSWORD={}", "my_db_pass"),
    ("Server=db;Pwd={};User=sa", "Tr0ub4dor&3"),
    ("mysql --password {} app", "hunter22"),
    ("<password>{}</password>", "hunter2"),
    ("**Password:** {}", "hunter2"),
    ("My password is {}.", "Tr0ub4dor&3"),
    ("The password for the staging database is {}.", "Tr0ub4dor&3"),
    ("SECRET_KEY = '{}'", "django-insecure-" + RANDOM),
    ("aws_secret_access_key = {}", RANDOM + "/Ab+"),
    ("API key: {}", RANDOM),
    ('"SessionToken": "{}"', RANDOM * 30),
    ("SESSION_TOKEN={}", RANDOM * 30),
    ('apiKey: "{}",', "0123456789abcdef0123456789abcdef"),
    ("数据库密码是{}，不要外传。", "Abc@12345"),
    ("密码：{}", "123456"),
    ("密码：{}。", "swordfish"),
    ("登录密码为“{}”。", "swordfish"),
    ("账号 admin，密码 {}", "admin888"),
    ('password = "{}"', "HttlejQ9kd"),
    ("  password: {}", "aHpPCYOXvN"),
    ("The password is {} for now.", "rzhZxcMfHv"),
    ("API_KEY='{}'", "UhVsHusGCw"),
    ('password = "{}"', "[zh=.O!(:r%]+UJ}~-T?"),
    ("İİİ 令牌：{}", RANDOM),
]
HARMLESS = [
    "password = get_password()",
    "password = request.form['password']",
    "password = os.environ['DB_PASSWORD']",
    "self.password = password",
    "password = password1",
    "connect(user=user, password=passwd2, token=access_token_v2)",
    "connect(\n    password=pw,\n    secret=key1,\n)",
    "def login(password: str, token: Optional[str] = None):",
    "password: Base64Str",
    "password: SecretStr",
    "password: HTMLInputElement",
    "password: UITextField",
    "api_key: SecretStr",
    '{"password": "Wachtwoord"}',
    "password = dbPwdStr",
    'password_field = "userPassword"',
    'access_token = "tokenV2"',
    'sort_key = "createdAtUTC"',
    "if password == other1:",
    'if not password:\n    print("Password: ", end="")',
    'getpass("Password: ") or input("Secret: ")',
    'PASSWORD_ENV = "DB_PASSWORD"',
    'label = {"password": "Enter your password"}',
    '{"password": "密码"}',
    "DB_PASSWORD=${DB_PASSWORD}",
    "password: ${{ secrets.DB_PASSWORD }}",
    "API_KEY=your-api-key-here",
    "password = <password>",
    "postgres://user:password@localhost/db",
    'f"postgres://{user}:{pw}@{host}"',
    "https://example.com:8080/a@b and logo@2x.png",
    "Password: required",
    "arn:aws:secretsmanager:*:*:secret:s3/backup",
    "Password: at least 12 characters",
    "The password is encrypted with AES-256.",
    "The secret is 20-minute naps.",
    "The secret: practice.",
    "commit 4269e07a1b2c3d4e5f60718293a4b5c6d7e8f901",
    'integrity = "sha512-' + RANDOM + '"',
    'cache_key = "' + RANDOM + '"',
    "max_tokens = 120000; token = lexer.next_token()",
    "Use an sk-learn-compatible-estimator for risk-assessment-2024-final-version",
    "密码是必填项，密码为8-16位，密码：至少8位，密码 2024 年起每月更换。",
    f'if line == "{BEGIN}":\n    return True',
    f"A key starts with {BEGIN} and ends with {END}.",
]


def cases(name):
    """Model-written, one a line. ⏎ stands for a line break, and «» mark what must be masked."""
    return [line.replace("⏎", "\n") for line in (SECRETS_FOLDER / name).read_text(encoding="utf-8").splitlines()]


class MaskTest(unittest.TestCase):
    def test_a_secret_is_masked_and_the_words_around_it_stay(self):
        for template, secret in SECRETS:
            with self.subTest(template.format(secret)):
                self.assertEqual(mask(template.format(secret)), (template.format(MASK), 1))

    def test_ordinary_code_and_prose_are_unchanged(self):
        for text in HARMLESS:
            with self.subTest(text):
                self.assertEqual(mask(text), (text, 0))

    def test_a_private_key_goes_however_it_is_laid_out(self):
        lines = [BEGIN, *BODY, END]
        layouts = {
            "plain": "\n".join(lines),
            "windows": "\r\n".join(lines),
            "indented": "\n".join(f"    {line}" for line in lines),
            "json": '{"private_key": "' + "\\n".join(lines) + '\\n"}',
            "strings": "\n".join(f'  "{line}\\n" +' for line in lines),
            "one line": " ".join(lines),
            "encrypted": "\n".join([BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00", "", *BODY, END]),
            "neither": "@@ -9,4 +9,4 @@\n " + "\n ".join(BODY[:2] * 2),
            "no end": "\n".join(lines[:-1]),
            "no beginning": "@@ -9,4 +9,4 @@\n " + "\n ".join(lines[1:]),
        }
        for layout, text in layouts.items():
            with self.subTest(layout):
                masked, times = mask(f"Before it.\n{text}\nAfter it.")
                self.assertEqual(times, 1)
                self.assertFalse([line for line in BODY if line in masked])
                self.assertTrue(masked.startswith("Before it.\n") and masked.endswith("\nAfter it."))
                self.assertEqual(masked.count("\n"), text.count("\n") + 2)

    def test_a_key_in_a_diff_keeps_its_markers(self):
        masked, _ = mask(f" {BEGIN}\n-{BODY[0]}\n+{BODY[1]}\n {END}\n")
        self.assertEqual(masked, f" {BEGIN}\n-{MASK}\n+{MASK}\n {END}\n")

    def test_any_mixture_keeps_its_lines_and_a_second_pass_finds_nothing(self):
        chance = random.Random(1)
        pieces = [template.format(secret) for template, secret in SECRETS] + HARMLESS + [BEGIN, END, *BODY, "\ud800"]
        for _ in range(300):
            text = "\n".join(chance.choice("+- ") + piece for piece in chance.choices(pieces, k=6))
            masked, _ = mask(text)
            self.assertEqual([line[:1] for line in masked.split("\n")], [line[:1] for line in text.split("\n")])
            self.assertEqual(mask(masked), (masked, 0))
            edges = [0, *(edge for span in spans(text) for edge in span), len(text)]
            self.assertEqual(MASK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2])), masked)

    def test_a_value_is_found_after_its_name_in_any_syntax(self):
        for case in cases("marked.txt"):
            with self.subTest(case):
                self.assertEqual(mask(re.sub("[«»]", "", case))[0], re.sub("«.*?»", MASK, case))
                saved = re.sub("[«»]", "", f"{case}\n").replace("\n", "\r\n")
                self.assertEqual(mask(saved)[0].replace("\r\n", "\n"), re.sub("«.*?»", MASK, f"{case}\n"))

    def test_few_generated_passwords_get_through_whatever_their_symbols(self):
        for syntax in masking.SYNTAXES:
            for kind, made_of in masking.PASSWORDS.items():
                self.assertLess(masking.leaked(syntax, *made_of, count=200), 0.05, (kind, syntax))

    def test_text_about_passwords_and_keys_is_unchanged(self):
        for case in cases("ordinary.txt"):
            with self.subTest(case):
                self.assertEqual(mask(case), (case, 0))

    def test_a_password_is_found_wherever_an_encoding_breaks_its_lines(self):
        for padding in range(0, 60, 3):
            for sentence in ("数据库密码是Tr4mp0line9，请保管好。", "The café password is Tr4mp0line9, keep it."):
                body = f"{'a ' * padding}{sentence}\n".encode()
                printable = f"Content-Transfer-Encoding: quoted-printable\n\n{quopri.encodestring(body).decode()}"
                masked, times = mask(printable)
                self.assertEqual((times, masked.count("\n")), (1, printable.count("\n")), printable)
                self.assertNotRegex(masked.replace("=\n", ""), "Tr4|ne9")
                lines = base64.encodebytes(body).decode().split()
                for marker in ("", "+", "-", " "):
                    block = "".join(f"{marker}{line}\n" for line in lines)
                    self.assertEqual(mask(block), (f"{marker}{MASK}\n" * len(lines), 1), block)

    def test_a_secret_in_base64_for_urls_is_masked(self):
        blob = base64.urlsafe_b64encode("说明???>>> password=Tulip-garden-42 ~~~".encode()).decode()
        self.assertRegex(blob, "[_-]")
        self.assertEqual(mask(f"/go?state={blob}&a=1")[0], "/go?state=[masked]&a=1")

    def test_base64_without_a_secret_is_unchanged(self):
        for content in (random.Random(1).randbytes(200_000), "周五前付款。".encode() * 40):
            text = base64.encodebytes(content).decode()
            self.assertEqual(mask(text)[1], 0)
