"""Times the masker, and counts the random passwords that it misses and the standard library's lines that it changes.

python3 -m tests.bench.masking
"""

import random
import string
import sysconfig
import time
from pathlib import Path

from council.material.secrets import mask
from tests import ROOT

AWKWARD = ("password ", "password=Ab1!", "key A1 ", "密码", "sk-", "=3D", "password,b\n", "QUJD" * 15 + "\n")
SYNTAXES = ('password = "{}"', "DB_PASSWORD={}", "  password: {}", '{{"secret": "{}"}}', "API_KEY='{}'", "密码：{}")
ALNUM = string.ascii_letters + string.digits
PASSWORDS = {
    "hexadecimal": ("0123456789abcdef", 32),
    "base64": (f"{ALNUM}+/", 40),
    "with symbols": (ALNUM + "!#$%&()*+,-./:;<=>?@[]^_{|}~", 20),
    "letters and digits": (ALNUM, 16),
    "short": (ALNUM, 10),
}


def leaked(syntax, alphabet, length, count=1000):
    """The share of random passwords of which five characters in a row stay."""
    chance = random.Random(1)
    passwords = ["".join(chance.choices(alphabet, k=length)) for _ in range(count)]
    shown = ((one, mask(syntax.format(one) + "\n")[0]) for one in passwords)
    return sum(any(one[at : at + 5] in text for at in range(length - 4)) for one, text in shown) / count


def seconds(unit, size):
    text = (unit * (size // len(unit) + 1))[:size]
    start = time.process_time()
    mask(text)
    return time.process_time() - start


def main():
    library = Path(sysconfig.get_paths()["stdlib"])
    paths = sorted(path for path in library.rglob("*.py") if "site-packages" not in path.parts)
    texts = [path.read_text(encoding="utf-8", errors="replace") for path in paths]
    prose = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests" / "bench" / "pieces").glob("*.md"))
    for name, unit in (("prose", prose), ("code", "".join(texts))):
        print(f"5,000,000 characters of {name}: {seconds(unit, 5_000_000):.2f} s")
    for unit in AWKWARD:
        print(f"{unit[:14]!r} at 25,000 and 100,000: {seconds(unit, 25_000):.2f}, {seconds(unit, 100_000):.2f} s")
    for name, kind in PASSWORDS.items():
        shares = [leaked(syntax, *kind) for syntax in (*SYNTAXES, "The password is {} for now.")]
        print(f"Random passwords left readable, {name}: {min(shares):.1%} to {max(shares):.1%}")
    changed = sum(old != new for text in texts for old, new in zip(text.split("\n"), mask(text)[0].split("\n")))
    print(f"Lines changed in the standard library: {changed}")


if __name__ == "__main__":
    main()
