"""Secrets that follow a name, in any syntax: a name, a short joiner and a value.

The surer the name and the joiner, the less the value has to look like a secret.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from council.planning.masking import names, tables
from council.planning.masking.names import Name
from council.planning.masking.shapes import Span
from council.planning.masking.values import (
    CHOSEN,
    MAX_JUDGED,
    ORDINARY,
    PLAIN,
    RANDOM,
    STRONG,
    WEAK,
    grade,
    is_invented,
    listed,
)

MAX_STEPS = 10

_CLOSERS = re.compile(r"""(?:\\?["'`\]*”」]){0,4}""")
_BARE = r"""(?:[!#-&(-+\--:=?-\[\]-_a-~]|<(?![/!]|\w+>)|[,;](?=\w{1,20}[!#$%^&*@]))"""
_STEP = re.compile(
    rf"""(?x)
    (?P<joiner> (?: <!\[CDATA\[ | </?(?i:key|td|th|dd|dt|b|strong|code|span|string|value|name|pre|em|p)\b[^<>\n]{{0,60}}>
                  | \*\* | \.{2, 20} | :- | [?+]= | \\[nt] | [^\n!-~“「‘] | [=:>|,;()\]}}] | [-/\\<#*~+&{{\[]{{1,20}}(?=[\s>"']) ){{0,60}} )
    (?: (?:[bruNL@]?\\?(?P<mark>["'`])(?:(?P=mark){{2}})?|[“「‘]) (?![\s,;)\]])
        (?P<quoted>[\w+/=.-]{{{MAX_JUDGED}}}|[^\n]{{0,{MAX_JUDGED}}}?(?=(?(mark)\\?(?P=mark)|[”」’])(?![A-Za-z0-9])))
      | (?P<bare>{_BARE}{{1,{MAX_JUDGED}}})
      | (?P<stray>[^\n]) )?
    """
)
_REST = re.compile(f"{_BARE}*")
_TELLS = re.compile(r"[=:：＝>|→]|[是为為成用了]\W*$|\b(?:is|was|to|be|now|use|with|as|it's|try)\W*$")
_VALUE_LINE = re.compile(
    r"""(?i)[-+ \t]{0,40}[<"']?(?:[a-z_]{0,12}value|default|string|val)\b["']?(?=[ \t]{0,40}[:=>])"""
)
_LINE_START = re.compile(r"[-+]?[ \t]{0,40}")
_LINE_END = re.compile(r"""(?:["'`”」,;)}\].。* \t\r]|</\w{1,20}>){0,40}(?:\n|\Z|(?<= )#|(?<= )//)""")
_BEFORE = re.compile(r"""([!#-&(-_a-~]{6,60})["'`]? (?:as|is|for) (?:the|my|your|our|its) (?:\w+ ){0,2}$""")
_LABEL = re.compile(
    r"(?i)(?:[a-z_. -]{0,40}(?:pass(?:word|wd|phrase)|pwd|secret|token)[a-z_. -]{0,40}|pass|pw|key)\d?:?"
)


class Value(NamedTuple):
    start: int
    end: int
    text: str
    quoted: bool
    grade: int


def find(text: str, lowered: str) -> Iterator[Span]:
    table_end = 0
    masked = range(0)  # The names inside a long value are passed over, so that the time stays linear.
    for name in names.find(text, lowered):
        if name.end - 1 in masked:
            continue
        if name.start >= table_end and name.kind != "login":
            table_end, cells = tables.columns(text, name)
            yield from cells
        for value in _after(text, name):
            masked = range(value.start, value.end)
            yield value.start, value.end
        if name.kind == "password":
            yield from _before(text, name)


def _value(step: re.Match[str]) -> Value:
    quoted = step["quoted"] is not None
    part = "quoted" if quoted else "bare"
    given = step[part] or ""
    if not quoted:
        # A sign ends a word that is only a joiner, as in `value=x`; `&page=` starts the next field of a URL.
        head = re.match(r"[A-Za-z]+(?=[=:])", given)
        if head and head[0].lower() in listed("joiners"):
            given = head[0]
        given = re.split(r"&\w+=", given)[0].rstrip(".:)]}").removesuffix("**")
    start = step.start(part) if step[part] is not None else step.end()
    return Value(start, start + len(given), given, quoted, grade(given, quoted))


def _step(text: str, position: int) -> re.Match[str]:
    step = _STEP.match(text, position)
    assert step  # Every part of the pattern is optional.
    return step


def _whole(text: str, value: Value) -> Value:
    rest = _REST.match(text, value.end) if len(value.text) >= MAX_JUDGED - 4 else None
    return value._replace(end=rest.end()) if rest else value


def _to_space(text: str, name: Name, joiner: str, value: Value) -> Value:
    """In a line such as `NAME=value`, brackets and semicolons belong to the value."""
    if joiner == "=" and not value.quoted and re.search(r"(?:^|\n)[-+]?$", text[max(0, name.start - 2) : name.start]):
        if rest := re.match(r"[^\s=]{1,60}(?=\r?\n|\Z)", text[value.end : value.end + 64]):
            return value._replace(end=value.end + len(rest[0].rstrip(".,;)")))
    return value


def _after(text: str, name: Name) -> Iterator[Value]:
    closers = _CLOSERS.match(text, name.end)
    position = closers.end() if closers else name.end
    if re.match(r"(?!\.[Ee]quals)[.@][\w\[]", text[name.end : name.end + 7]) and text[name.start].isascii():
        return  # An object or a host, as in `pwd.getpwuid` and `user@example.org`.
    joiner = previous = ""
    is_direct = True  # Only a joiner has been passed so far.
    for _ in range(MAX_STEPS if name.kind != "login" else MAX_STEPS // 2):
        step = _step(text, position)
        joiner += step["joiner"]
        if re.search(r"[。！？]", step["joiner"]):
            return
        if step.lastgroup == "joiner":
            if name.kind != "login":
                yield from _below(text, name, step.end(), joiner, is_direct or joiner.rstrip().endswith((":", "：")))
            return
        value = _value(step)
        is_direct = is_direct and not _is_clause(joiner)
        if not is_direct and text[name.start - 1 : name.end + 1] == "<key>":
            return  # In a property list, this tag holds a name.
        if is_direct and _is_unpacked(text, name, joiner, value):
            position, joiner = step.end() + len('", '), "="
            continue
        if value.text.startswith("[masked") or value.text.lower() in listed("digests"):
            return
        if value.grade and (
            _fits_name(text, name, joiner, value)
            if is_direct
            else _fits_sentence(name, previous + step["joiner"], value)
        ):
            yield _whole(text, _to_space(text, name, joiner, value))
            return
        if inner := _second_half(value):
            yield inner
            return
        previous = value.text
        if previous.lower() in listed("joiners") and (not value.quoted or previous == "value"):
            joiner += previous
            position = value.end + value.quoted
        elif (step["bare"] or "").endswith(".") or len(previous) > 60:
            return
        else:
            is_direct = False
            opening = previous.find("(") + 1 if not value.quoted else 0
            position = value.start + opening if opening else step.end() + value.quoted
            previous = previous[:opening] if opening else previous


def _is_clause(joiner: str) -> bool:
    """Chinese has no spaces, so a joiner may hold a whole clause."""
    return len(re.findall(r"[\u4e00-\u9fff]", joiner)) > 2 and not re.search(r"[是为為成：:=]了?\W*$", joiner)


def _is_unpacked(text: str, name: Name, joiner: str, value: Value) -> bool:
    """The first value in `user, password = "ann", "x"` is the user's."""
    is_pair = text[max(0, name.start - 2) : name.start] == ", " and text.startswith(", ", value.end + 1)
    return is_pair and joiner == " = " and value.quoted


def _second_half(value: Value) -> Value | None:
    """The password in `admin:Tr4mp0line!9`, or the token in a quoted `Token abc`."""
    pair = re.fullmatch(r"[A-Za-z][\w.@-]{1,40}[:/ ](\S{8,})", value.text)
    if not pair:
        return None
    half = grade(pair[1], value.quoted)
    is_secret = half == RANDOM if " " in value.text else half == STRONG or (half < RANDOM and is_invented(pair[1]))
    return value._replace(start=value.start + pair.start(1)) if is_secret else None


def _fits_sentence(name: Name, lead: str, value: Value) -> bool:
    """For a value some words after its name."""
    if name.kind == "login":
        is_argument = (value.quoted and lead.endswith((",", ", "))) or lead.endswith(" / ")
        return (value.grade == STRONG or (is_argument and is_invented(value.text))) and not _second_half(value)
    is_reference = lead.strip() in ("in", "on", "at", "from", "see", "since", "of", "for", "or", "by")
    if value.grade == RANDOM:
        return (len(value.text) >= 16 or name.kind != "key") and not (is_reference or lead.endswith("("))
    if value.grade == STRONG:
        return not _second_half(value) and (name.kind != "key" or bool(_TELLS.search(lead)))
    if name.kind == "key" or _LABEL.fullmatch(value.text):
        return False
    if is_invented(value.text) and not is_reference and (value.quoted or not lead.endswith(("(", "=", "= "))):
        return name.kind == "password" or value.quoted or bool(_TELLS.search(lead))
    if name.kind == "short" or re.search(r"-[\dA-Z]", value.text):
        return False
    if value.grade == CHOSEN:
        return value.quoted or (bool(_TELLS.search(lead)) and "_" not in value.text and "=" not in lead)
    return value.grade == WEAK and (lead.strip() in ("is", "was") or (value.quoted and lead.endswith("= ")))


def _fits_name(text: str, name: Name, joiner: str, value: Value) -> bool:
    """For a value straight after its name."""
    sign = joiner.strip()
    if name.kind == "login":
        is_field = text[name.start : name.end].lower().endswith(("auth", "credential", "credentials")) and bool(sign)
        is_field = is_field or text[name.start : name.end] == "AUTH"
        is_odd = value.grade == RANDOM or (is_invented(value.text) and "=" not in sign)
        return (value.grade == STRONG or (is_field and is_odd)) and not _second_half(value)
    if value.grade >= STRONG:
        return True
    if name.kind == "key":
        is_long = value.grade == CHOSEN and len(value.text) >= 16 and bool(re.search(r"[A-Za-z0-9]{16}", value.text))
        return is_long and (value.quoted or sign == joiner)
    is_setting = joiner == "=" and text[name.start : name.end].isupper() and value.text.islower()
    if (_LABEL.fullmatch(value.text) and not is_setting) or text.startswith((" 年", "年", "位", " 位"), value.end):
        return False
    if not value.quoted and value.text.isidentifier() and _is_variable(text, sign, joiner, value):
        return False
    if value.grade == CHOSEN:
        is_joined = bool(re.search(r"[=:：|>是为]|is|was", sign)) or (not sign and is_invented(value.text))
        return name.kind == "password" or is_joined or text[name.start] == "-"
    if name.kind == "short":
        is_code = not text[name.start].isascii() and len(sign) == 1 and value.text.isalnum()
        is_code = is_code or (joiner == "=" and text[name.start - 1 : name.start] in ("?", "&") and not value.quoted)
        return is_code or (value.grade == WEAK and bool(re.search("[=:]", sign)))
    if value.grade == WEAK:
        return len(sign) < 12 and (value.quoted or sign not in (",", "("))
    return _is_plain_password(text, name, joiner, value)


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
            return value.text[0].islower() and (sign.endswith("=") or "phrase" in label.lower())
        if sign == ":" and value.text.istitle() and value.text.isalpha() and text[name.end] in "\"'":
            return False  # A translation of the word.
        if sign == ",":
            return label.isupper() and not value.text.isupper()
        if sign == "(":
            return bool(re.fullmatch(r"(?:[Ss]et|[Ww]ith)Password", label))
        is_keyword = not sign and (label.isupper() or label.endswith(("pass", "Password")))
        return is_flag or is_told or is_keyword or bool(re.search(r"[=:：＝是为為成]", sign))
    ends = bool(_LINE_END.match(text, value.end))
    if not label.isascii():
        is_last = ends or text.startswith(("，", "。", "；"), value.end)
        return len(sign) < 6 and (value.text.isdigit() or (bool(sign) and len(value.text) >= 5 and is_last))
    if value.text.isdigit():
        return is_flag or is_told or sign in ("=", ":", ">", "|") or (not sign and ends)
    is_phrase = value.text.count("-") >= 2 and len(value.text) >= 18
    if value.text.isupper() or (is_told and not is_phrase):
        return False
    if sign == ">":
        return text.startswith("</", value.end)
    if joiner in ("=", ":-") and text[value.end : value.end + 1] in ("", *"\n\r;& \"'}"):
        return True
    if is_flag:
        return joiner == " " and ends
    is_alone = text[value.end : value.end + 1] in ("", "\n", "\r")
    if sign == ":":
        return is_alone and (
            label.isupper()
            or is_phrase
            or (label.islower() and re.match("[a-z]+$", value.text) is not None and label != "secret")
        )
    return ends and (
        is_phrase or (not sign and is_alone and (label.endswith(("pass", "pw")) or (label.isupper() and "_" in label)))
    )


def _below(text: str, name: Name, position: int, joiner: str, may_be_alone: bool) -> Iterator[Value]:
    """A value that has a line to itself, or stands in a field called `value`. A diff may show an old and a new one."""
    for _ in range(4):
        position = text.find("\n", position, position + MAX_JUDGED) + 1
        if not position:
            return
        field = _VALUE_LINE.match(text, position)
        start = field or _LINE_START.match(text, position)
        step = _step(text, start.end() if start else position)
        value = _value(step)
        if not value.text or value.text.startswith("`"):
            continue
        if field:
            least = {"password": PLAIN, "short": WEAK}.get(name.kind, STRONG)
            if not value.quoted and step["joiner"] == " = ":
                least = STRONG
        elif not may_be_alone or not step["joiner"].isascii():
            least = RANDOM + 1
        elif name.kind == "password" and re.search(r"[=:：是为(]|is|</", joiner):
            least = WEAK if value.quoted or not value.text.isidentifier() or value.text.isalnum() else CHOSEN
            is_json = value.quoted and joiner.strip() in (":", "=") and " " not in value.text
            least = PLAIN if value.text.isdigit() or is_json else least
        else:
            least = CHOSEN if name.kind == "password" and "," not in joiner else STRONG
        if not field and not value.quoted and re.match(r"[\w.-]+[=:][^=]", value.text):  # The next setting.
            return
        is_removed = text[position] == "-"
        value = _whole(text, value) if value.grade >= least else value._replace(grade=ORDINARY)
        if value.grade and not _LABEL.fullmatch(value.text) and (field or _LINE_END.match(text, value.end)):
            yield value
            position = value.end
            if not is_removed:
                return
        elif "name" in value.text.lower():  # The next entry of a list.
            return
        else:
            may_be_alone = False


def _before(text: str, name: Name) -> Iterator[Span]:
    """As in "use Tr4mp0line!9 as the password"."""
    start = max(0, name.start - 90)
    lead = text[start : name.start]
    if (" as " in lead or " is " in lead or " for " in lead) and (found := _BEFORE.search(lead)):
        if grade(found[1], False) >= CHOSEN:
            yield start + found.start(1), start + found.end(1)
