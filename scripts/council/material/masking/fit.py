"""Whether a value is the secret of the name before it.

The surer the name and the joiner, the less the value has to look like a secret.
"""

from __future__ import annotations

import re

from council.base.records import NamedTuple
from council.material.masking.names import Name
from council.material.masking.values import CHOSEN, RANDOM, STRONG, WEAK, grade, is_invented, is_scrambled

_TELLS = re.compile(r"[=:：＝>|→]|[是为為成用了]\W*$|\b(?:is|was|to|be|now|use|with|as|it's|try)\W*$")
LINE_END = re.compile(r"""(?:["'`”」,;)}\].。* \t\r]|</\w{1,20}>){0,40}(?:\n|\Z|(?<= )#|(?<= )//)""")
LABEL = re.compile(
    r"(?i)(?:[a-z_. -]{0,40}(?:pass(?:word|wd|phrase)|pwd|secret|token)[a-z_. -]{0,40}|pass|pw|key)\d?:?"
)


class Value(NamedTuple):
    start: int
    end: int
    text: str
    quoted: bool
    grade: int


def second_half(value: Value) -> Value | None:
    """The password in `admin:Tr4mp0line!9`, or the token in a quoted `Token abc`."""
    pair = re.fullmatch(r"[A-Za-z][\w.@-]{1,40}[:/ ](\S{8,})", value.text)
    if not pair:
        return None
    half = grade(pair[1], value.quoted)
    is_secret = half == RANDOM if " " in value.text else half == STRONG or (half < RANDOM and is_invented(pair[1]))
    return value._replace(start=value.start + pair.start(1)) if is_secret else None


def fits_sentence(text: str, name: Name, lead: str, value: Value) -> bool:
    """For a value some words after its name."""
    if name.kind == "login":
        is_argument = (value.quoted and lead.endswith((",", ", "))) or lead.endswith(" / ")
        takes_password = value.quoted and text[name.start : name.end].lower().endswith(("auth", "login", "credential"))
        is_odd = is_invented(value.text) or (takes_password and value.grade >= CHOSEN and value.text.isalnum())
        return (value.grade == STRONG or (is_argument and is_odd)) and not second_half(value)
    is_reference = lead.strip() in ("in", "on", "at", "from", "see", "since", "across", "of", "for", "or", "by")
    if value.grade == RANDOM:
        return (len(value.text) >= 16 or name.kind != "key") and not (is_reference or lead.endswith("("))
    if value.grade == STRONG:
        return not second_half(value) and (name.kind != "key" or bool(_TELLS.search(lead)))
    if name.kind == "key" or LABEL.fullmatch(value.text):
        return False
    if is_invented(value.text) and not is_reference and (value.quoted or not lead.endswith(("(", "=", "= "))):
        return name.kind == "password" or value.quoted or bool(_TELLS.search(lead))
    if name.kind == "short" or re.search(r"-[\dA-Z]", value.text):
        return False
    if value.text.isdigit():
        return len(value.text) >= 6 and bool(re.search(r"(?:\bis|[:：是])\s*$", lead))
    if value.grade == CHOSEN:
        return value.quoted or (bool(_TELLS.search(lead)) and "_" not in value.text and "=" not in lead)
    return value.grade == WEAK and (lead.strip() in ("is", "was") or (value.quoted and lead.endswith("= ")))


def fits_name(text: str, name: Name, joiner: str, value: Value) -> bool:
    """For a value straight after its name."""
    sign = joiner.strip()
    if name.kind == "login":
        is_field = text[name.start : name.end].lower().endswith(("auth", "credential", "credentials")) and bool(sign)
        is_field = is_field or text[name.start : name.end] == "AUTH"
        is_odd = value.grade == RANDOM or (is_invented(value.text) and "=" not in sign)
        return (value.grade == STRONG or (is_field and is_odd)) and not second_half(value)
    if value.grade >= STRONG:
        return True
    if name.kind == "key":
        is_long = value.grade == CHOSEN and len(value.text) >= 16 and bool(re.search(r"[A-Za-z0-9]{16}", value.text))
        is_named = is_invented(value.text) and (not sign or (sign in ":=" and not text[name.start].islower()))
        return is_named or (is_long and (value.quoted or sign == joiner))
    is_setting = joiner == "=" and text[name.start : name.end].isupper() and value.text.islower()
    if (LABEL.fullmatch(value.text) and not is_setting) or text.startswith((" 年", "年", "位", " 位"), value.end):
        return False
    if not value.quoted and value.text.isidentifier() and _is_variable(text, sign, joiner, value):
        return False
    if value.grade == CHOSEN:
        is_joined = bool(re.search(r"[=:：|>是为]|is|was", sign)) or (not sign and is_invented(value.text))
        is_joined = is_joined or (not sign and text[name.start : name.end].isupper() and value.text.islower())
        return name.kind == "password" or is_joined or text[name.start] == "-"
    if is_scrambled(value.text) and _is_literal(text, joiner, value):
        return True
    if name.kind == "short":
        is_code = not text[name.start].isascii() and len(sign) == 1 and value.text.isalnum()
        is_code = is_code or (joiner == "=" and text[name.start - 1 : name.start] in ("?", "&") and not value.quoted)
        is_long = bool(re.fullmatch(r"[a-z]{20,}|\d{20,}", value.text))
        return is_code or ((value.grade == WEAK or is_long) and bool(re.search("[=:]", sign)))
    if value.grade == WEAK:
        return len(sign) < 12 and ":" not in value.text and (value.quoted or sign not in (",", "("))
    return _is_plain_password(text, name, joiner, value)


def _is_literal(text: str, joiner: str, value: Value) -> bool:
    """Whether it is assigned in quotes, or ends its line as a setting does."""
    if value.quoted:
        return joiner.strip() in ("=", ":")
    return joiner in ("=", ": ") and text[value.end : value.end + 1] in "\r\n"


def _is_variable(text: str, sign: str, joiner: str, value: Value) -> bool:
    if re.search(r"\d\d", value.text) or not sign.isascii() or sign[-1:].isalpha():
        return False
    return sign in ("==", "(", ",") or text.startswith((",", ")"), value.end) or ("_" in value.text and joiner == " = ")


def _is_plain_password(text: str, name: Name, joiner: str, value: Value) -> bool:
    """A plain word or number is a password only where neither code nor a sentence would have it."""
    label, sign = text[name.start : name.end], joiner.strip()
    is_flag = label.startswith("--") and not value.text.isupper() and not value.text.startswith("-")
    is_told = sign in ("is", "was", "is:", "is now", "set to") and not label.lower().endswith("secret")
    if value.quoted:
        if " " in value.text:  # A message for the user, unless it reads like a passphrase.
            is_odd = value.text.count(" ") < 4 and bool(re.search(r"\d", value.text))
            return (is_odd or value.text.islower() or label.upper().endswith("PHRASE")) and (
                sign.endswith("=") or "phrase" in label.lower()
            )
        if sign == ":" and value.text.istitle() and value.text.isalpha() and text[name.end] in "\"'":
            return False  # A translation of the word.
        if sign == ",":
            return label.isupper() and not value.text.isupper()
        if sign == "(":
            return bool(re.fullmatch(r"(?:[Ss]et|[Ww]ith)Password", label))
        is_keyword = not sign and (label.isupper() or label.endswith(("pass", "Password")))
        return is_flag or is_told or is_keyword or bool(re.search(r"[=:：＝是为為成]", sign))
    ends = bool(LINE_END.match(text, value.end))
    if not label.isascii():
        is_last = ends or text.startswith(("，", "。", "；"), value.end)
        return len(sign) < 6 and (value.text[0].isdigit() or (bool(sign) and len(value.text) >= 5 and is_last))
    if value.text.isdigit():
        return is_flag or is_told or sign in ("=", ":", ">", "|") or (not sign and ends)
    is_phrase = value.text.count("-") >= 2 and len(value.text) >= 18
    if value.text.isupper() or (is_told and not is_phrase):
        return is_scrambled(value.text)
    if sign == ">":
        return text.startswith("</", value.end)
    if joiner in ("=", ":-") and text[value.end : value.end + 1] in ("", *"\n\r;& \"'}"):
        return True
    if is_flag:
        return joiner == " " and ends
    is_alone = text[value.end : value.end + 1] in ("", "\n", "\r")
    if joiner == " = " and is_alone and text[name.start - 1 : name.start] == "\n":  # In an INI file, it is no variable.
        return bool(re.search(r"(?m)^\[[\w .-]+\]\r?$", text[max(0, name.start - 600) : name.start]))
    if sign == ":":
        return is_alone and (
            label.isupper()
            or is_phrase
            or (label.islower() and re.match("[a-z]+$", value.text) is not None and label != "secret")
        )
    return ends and (
        is_phrase or (not sign and is_alone and (label.endswith(("pass", "pw")) or (label.isupper() and "_" in label)))
    )
