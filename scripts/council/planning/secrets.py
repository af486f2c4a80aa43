"""Masks private keys, tokens and passwords. A pattern is compiled and tried only where its keyword occurs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from council import resources

MASK = "[masked]"
Span = tuple[int, int]

_ARMOUR = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_LINE = (
    r"""[-+ \t>#*"'`]{0,80}(?![-+ \t>#*"'`])(?://[ ])?"""
    r"""(?:([A-Za-z0-9+/=]+)|(?:Proc-Type|DEK-Info|Version|Comment): .{0,200})?(?:\\r|[\s"'`,;\\]|[ ]\+){0,12}"""
)
_URL_PASSWORD = r"""://[^\s/:@"'\[]{0,100}:([^\s/"'<>]{1,200})@[\w\[]"""
_ASSIGNMENT = r"""(?x)
    (?:_base)? (?:\\?["'`\]*]){0,3} [ \t]{0,40}
    (?P<sign> (?::[ ]?[A-Za-z&][\w\[\]]{1,20}[ ])? =(?![=>~])        # With or without a type before it.
      | => | := | :(?!:) | [：＝] | >(?=[^<\s]{4,200}</)
      | (?<=[ ]) (?:(?:for|of|to)[ ](?:[\w.@-]{1,30}[ ]){1,4})? (?:is|was)[: ]
      | (?:已经?|就)? (?:设置|修改|重置|设|改)? [是为為成][:：]?
      | (?<=[ \u4e00-\u9fff]) )                                      # No sign: after a flag, or in Chinese.
    (?:\*\*)? [ \t]{0,40}
    (?: (?:[bru]?\\?(?P<mark>["'`])|[“「‘])
        (?P<quoted>[A-Za-z0-9_+/=.-]{200,}|[^\n]{0,200}?)
        (?(mark)\\?(?P=mark)|[”」’])
      | (?P<bare>(?:[!#-&(-+\--:=-_a-~]|<(?!/))+) )
"""
_PLACEHOLDER = r"(?i)^[$%]\(?[a-z_]+\)?[s%]?$|^\$\d$|\$[{(]|\{\w*\}|\{\{|^[<\[{]|^(.)\1+$|xxxx|\*\*\*|\.\.\.|…|^your"
_CODE = r"^[&*!@:]?[A-Za-z_$][\w$]*(?:[(\[<]|(?:\??\.|->|::)[A-Za-z_])|^[(/~=]|^\.{1,2}/|^\w+://"
_NAME = r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|_*[a-z]+\d?(?:_[a-z]+\d{0,3})+|[a-z]+(?:[A-Z][a-z]{2,})+\d?"
_LABEL = r"(?i)[a-z_. -]{0,40}(?:pass(?:word|wd|phrase)|pwd|secret)[a-z_. -]{0,40}\d?:?"
_RULE = r"\d{1,2}[-~]\d{1,3}|\d{1,3}-[a-z-]+|Base64[A-Za-z]+"  # About a password, as in "8-16 characters".


def mask(text: str) -> tuple[str, int]:
    """The text with its secrets masked, and their number. No line break or diff marker is touched."""
    secrets = list(_private_keys(text))
    secrets += [[span] for find in (_tokens, _url_passwords, _assignments) for span in find(text)]
    pieces = []
    position = times = 0
    for spans in sorted(secrets, key=lambda spans: (spans[0][0], -spans[0][1])):
        times += spans[0][0] >= position
        for start, end in spans:
            if start >= position:
                pieces += [text[position:start], MASK]
            position = max(position, end)
    return "".join(pieces) + text[position:], times


def _places(text: str, word: str) -> Iterator[int]:
    place = text.find(word)
    while place >= 0:
        yield place
        place = text.find(word, place + len(word))


def _private_keys(text: str) -> Iterator[list[Span]]:
    """The spans of each key. A diff's hunk may show only its beginning or only its end."""
    if "PRIVATE KEY" not in text:
        return
    marks = list(re.finditer(_ARMOUR, text))
    for index, mark in enumerate(marks):
        if mark[1] == "BEGIN":
            end = marks[index + 1].start() if index + 1 < len(marks) else len(text)
            lines = _split(text, mark.end(), end)
        elif index == 0 or marks[index - 1][1] == "END":
            lines = _split(text, marks[index - 1].end() if index else 0, mark.start())[::-1]
        else:
            continue
        if spans := _key_body(text, lines):
            yield sorted(spans)


def _split(text: str, start: int, end: int) -> list[Span]:
    spans = []
    for line_break in re.compile(r"\n|\\n").finditer(text, start, end):
        spans.append((start, line_break.start()))
        start = line_break.end()
    return [*spans, (start, end)]


def _key_body(text: str, lines: list[Span]) -> list[Span]:
    """The base64 in `lines`, which lead away from an armour line, as far as the first line of anything else."""
    spans = []
    for index, (start, end) in enumerate(lines):
        line = text[start:end]
        if index == 0:  # A key that was pasted onto one line.
            run = re.search(r"[A-Za-z0-9+/=]{32,}(?: [A-Za-z0-9+/=]+)*", line)
            if run and not line[: run.start()].strip("+- "):
                spans.append((start + run.start(), start + run.end()))
        elif run := re.fullmatch(_KEY_LINE, line):
            if run[1]:
                spans.append((start + run.start(1), start + run.end(1)))
        else:
            break
    return spans if any(end - start >= 16 for start, end in spans) else []


def _tokens(text: str) -> Iterator[Span]:
    for prefix, pattern in resources.table("masking")["tokens"].items():
        if prefix in text:
            shape = re.compile(rf"(?:(?<![A-Za-z0-9])|(?<=\\n)){pattern}", re.ASCII)
            end = 0
            for place in _places(text, prefix):
                if place >= end and (found := shape.match(text, place)):
                    end = found.end()
                    yield found.span(found.lastindex or 0)


def _url_passwords(text: str) -> Iterator[Span]:
    if "://" in text and "@" in text:
        for found in re.finditer(_URL_PASSWORD, text):
            if not _is_stand_in(found[1]):
                yield found.span(1)


def _assignments(text: str) -> Iterator[Span]:
    table = resources.table("masking")
    # Lower-casing bytes touches ASCII alone, so every character keeps its place.
    lowered = text.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass")
    key_kinds = tuple(table["key_kinds"])
    for word in table["passwords"] + table["keys"]:
        if word not in lowered:
            continue
        assignment = re.compile(_ASSIGNMENT)
        end = 0
        for place in _places(lowered, word):
            if place < end or not (found := assignment.match(text, place + len(word))):
                continue
            if len(found["bare"] or "") > 100:  # A long run is judged once, so that the time stays linear.
                end = found.end()
            name = text[place : found.start()]
            before = text[max(0, place - 20) : place]
            if word == "key" and not before.lower().rstrip("_-. ").endswith(key_kinds):
                continue
            if not found["sign"] and word.isascii() and not before.endswith("--"):
                continue
            if before.endswith(":") and found[0].startswith(":"):  # One part of a name such as an ARN.
                continue
            part = "quoted" if found["bare"] is None else "bare"
            value = found[part] if part == "quoted" else re.split(r"&\w+=", found[part])[0].rstrip(".:)]}\\")
            if _is_key(value, part) or (word in table["passwords"] and _is_password(value, name, found)):
                end = found.start(part) + len(value)
                yield found.start(part), end


def _is_stand_in(value: str) -> bool:
    return value.lower() in resources.table("masking")["ordinary"] or bool(re.search(_PLACEHOLDER, value))


def _is_key(value: str, part: str) -> bool:
    if len(value) < 12 or not re.fullmatch(r"[!-~]+", value) or _is_stand_in(value) or re.fullmatch(_NAME, value):
        return False
    if "://" in value or (part == "bare" and re.match(_CODE, value)):
        return False
    return bool(re.search(r"[A-Za-z]", value)) and len(re.findall(r"\d", value)) >= 2


def _is_password(value: str, name: str, found: re.Match[str]) -> bool:
    if len(value) < 4 or _is_stand_in(value) or re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)+", value):
        return False
    sign = found["sign"]
    is_assigned = sign.endswith(("=", ":", ">"))
    is_label = bool(re.fullmatch(_LABEL, value))
    if found["bare"] is None:
        if " " in value or not value.isascii():  # A message for the user, unless it reads like a passphrase.
            return sign.endswith("=") and not is_label and bool(re.fullmatch(r"[a-z0-9]+(?: [a-z0-9]+)+", value))
        return not is_label and (name.lower() != "secret" or is_assigned or not value.isalpha())

    after = found.string[found.end() : found.end() + 3]
    if is_label or re.match(_CODE, value) or re.fullmatch(_RULE, value) or after.startswith((" 年", "年")):
        return False
    if (
        value.isidentifier()
        and (after.startswith(",") or found["bare"].endswith(")"))
        and not re.search(r"\d\d", value)
    ):
        return not is_assigned and not value.isalpha()  # In code, this is an argument.
    if re.search(r"\d|\w[!@#$%^&*]+\w", value) and not re.fullmatch(_NAME, value):
        return is_assigned or len(value) >= 6
    # A plain word is a password only where neither code nor a sentence would have it.
    is_setting = (sign == "=" and found[0].startswith(f"={value}")) or (sign == ":" and name.isupper())
    is_told = not name.isascii() and bool(sign) and len(value) >= 6
    return (is_setting or is_told) and not value.isupper() and after[:1] in ("", "\n", "\r", ";", "，", "。", "；")
