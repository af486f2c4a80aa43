"""Secrets that follow a name, in any syntax: a name, a short joiner and a value."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from council.material.masking import Span, tables
from council.material.masking.fit import LABEL, LINE_END, Value, fits_name, fits_sentence, second_half
from council.material.masking.names import Name
from council.material.masking.values import (
    CHOSEN,
    MAX_JUDGED,
    ORDINARY,
    PLAIN,
    RANDOM,
    STRONG,
    WEAK,
    grade,
    is_generated,
    is_invented,
    listed,
)

MAX_STEPS = 10

_CLOSERS = re.compile(r"""(?:\\?["'`\]*”」]){0,4}""")
_BARE = r"""(?:[!#-&(-+\--:=?-\[\]-_a-~]|<(?![/!]|\w+>)|[,;](?=\w{1,20}[!#$%^&*@]))"""
_TAGS = "key|td|th|dd|dt|b|strong|code|span|string|value|name|pre|em|p"
_STEP = re.compile(
    rf"""(?x)
    (?P<joiner> (?: <!\[CDATA\[ | </?(?i:{_TAGS})\b[^<>\n]{{0,60}}> | </[\w:-]{{1,30}}> | [?!](?!\S)
                  | \*\* | \.{{2,20}} | :- | [?+]= | \\[nt]
                  | [^\n!-~“「‘] | [=:>|,;()\]}}] | [-/\\<#*~+&{{\[]{{1,20}}(?=[\s>"']) ){{0,60}} )
    (?: (?:[bruNL@]?\\?(?P<mark>["'`])(?:(?P=mark){{2}})?|[“「‘]) (?![\s,;)\]])
        (?P<quoted>[\w+/=.-]{{{MAX_JUDGED}}}|[^\n]{{0,{MAX_JUDGED}}}?(?=(?(mark)\\?(?P=mark)|[”」’])(?![A-Za-z0-9])))
      | (?P<bare>{_BARE}{{1,{MAX_JUDGED}}})
      | (?P<stray>[^\n]) )?
    """
)
_ODD = re.compile(r"\d(?:(?<=[A-Za-z!@#$%^&*?~+]\d)|[A-Za-z!@#$%^&*?~+])|[a-z][A-Z]+[a-z]{1,2}[A-Z]")
_ANY = re.compile(r"[!-~]{4}")
_REST = re.compile(f"{_BARE}*")
_VALUE_LINE = re.compile(
    r"""(?i)[-+ \t]{0,40}[<"']?(?:[a-z_:-]{0,12}value|default|string|val)\b["']?(?=[ \t]{0,40}[:=>])"""
)
_LINE_START = re.compile(r"[-+]?[ \t]{0,40}")
_WITH_SYMBOL = re.compile(r"(?<![\w!@#$%^&*?~+.-])[A-Za-z0-9]{1,30}[!@#$%^&*][\w!@#$%^&*?~+.-]{0,30}", re.ASCII)
# Unquoted, it needs a symbol that a call lacks, and a joiner that code seldom has.
_UNBROKEN = re.compile(
    r"""(?x) ["']?(?:[ ]?(?:[:=：是]|=>|:=)[ ]?|[ ]is[ ]) (["']) (?P<quoted>[!#-&(-\[\]-~]{12,200}) \1
    | (?:=|:[ ]|[：是][ ]?|[ ]is[ ]) (?=\S{0,200}?[!@#$%^&*+=?~|{/;:]\S)
      (?P<bare>[!#-&(-\[\]-~]{12,200}?) (?<![.,;])[.,;]?(?![!-~])"""
)
_SAID = r"""(?<![!#-&(-_a-~])([!#-&(-_a-~]{6,80})["'`]? (?:as|is|for) (?:the|my|your|our|its) (?:\w+ ){0,2}$"""
_NOTED = r"""["']([^\s"']{6,80})["'][,;)]{0,2} +(?:#|//) ?(?:\w+ ){0,2}$"""
_BEFORE = {
    " as ": _SAID,
    " is ": _SAID,
    " for ": _SAID,
    "这个": r"([!-~]{6,80}) ?这个\w{0,4}$",
    "作为": r"([!-~]{6,80}) ?作为\w{0,4}$",
    " #": _NOTED,
    " //": _NOTED,
    '" ': r"""value="([^\s"]{6,80})" (?:name|key|id|type)="[\w.:]{0,30}$""",
}


def find(text: str, named: Iterable[Name]) -> Iterator[Span]:
    table_end = 0
    masked = range(0)  # The names inside a long value are passed over, so that the time stays linear.
    for name in named:
        if name.kind != "login":
            yield from _before(text, name)
        if name.kind == "password":
            yield from _nearby(text, name)
        if name.kind in ("password", "short") and name.end - 1 not in masked:
            yield from _generated(text, name)
        if name.end - 1 in masked or not _may_have_value(text, name):
            continue
        if name.start >= table_end and name.kind != "login":
            table_end, cells = tables.columns(text, name)
            yield from cells
        for value in _after(text, name):
            masked = range(value.start, value.end)
            yield value.start, value.end


def _may_have_value(text: str, name: Name) -> bool:
    """Code is full of keys and users. This spares most of them a closer look."""
    if name.kind in ("key", "login") or text[name.start : name.end + 1] in ("pass\n", "pass\r"):
        return bool(_ODD.search(text, name.end, name.end + MAX_JUDGED))
    return bool(_ANY.search(text, name.end, name.end + MAX_JUDGED))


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
    if is_invented(inner := given.lstrip("[{<").removesuffix("\\r").removesuffix("\\n")):
        start, given = start + given.index(inner), inner
    return Value(start, start + len(given), given, quoted, grade(given, quoted and step["mark"] != "`"))


def _step(text: str, position: int) -> re.Match[str]:
    step = _STEP.match(text, position)
    assert step  # Every part of the pattern is optional.
    return step


def _whole(text: str, value: Value) -> Value:
    rest = _REST.match(text, value.end) if len(value.text) >= MAX_JUDGED - 4 else None
    return value._replace(end=rest.end()) if rest else value


def _to_space(text: str, name: Name, joiner: str, value: Value) -> Value:
    """In a line such as `NAME=value`, brackets and semicolons belong to the value."""
    starts_line = re.search(r"(?:^|\n)[-+]?$", text[max(0, name.start - 2) : name.start])
    rest = re.match(r"[^\s=]{1,60}(?=\r?\n|\Z)", text[value.end : value.end + 64])
    if joiner == "=" and not value.quoted and starts_line and rest:
        return value._replace(end=value.end + len(rest[0].rstrip(".,;)")))
    return value


def _more_keys(text: str, value: Value) -> Iterator[Value]:
    """The rest of a list of keys."""
    item = re.compile(r"""["'],\s{0,20}["']([^\s"']{16,200})(?=["'])""")
    while value.grade == RANDOM and (found := item.match(text, value.end)) and grade(found[1], True) == RANDOM:
        value = Value(*found.span(1), found[1], True, RANDOM)
        yield value


def _after(text: str, name: Name) -> Iterator[Value]:
    closers = _CLOSERS.match(text, name.end)
    position = closers.end() if closers else name.end
    if re.match(r"(?!\.[Ee]quals)[.@][\w\[]|/[a-z]+/", text[name.end : name.end + 12]) and text[name.start].isascii():
        return  # An object, a host or a folder, as in `pwd.getpwuid` and `user@example.org`.
    joiner = previous = ""
    is_direct = True  # Only a joiner has been passed so far.
    for _ in range(MAX_STEPS if name.kind != "login" else MAX_STEPS // 2):
        step = _step(text, position)
        joiner += step["joiner"]
        if len(joiner) >= 120 or re.search(r"[。！？]", step["joiner"]):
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
            fits_name(text, name, joiner, value)
            if is_direct
            else fits_sentence(text, name, previous + step["joiner"], value)
        ):
            yield _whole(text, _to_space(text, name, joiner, value))
            yield from _more_keys(text, value)
            return
        if inner := second_half(value):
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
            previous = previous[:opening] if opening else step["bare"] or previous


def _is_clause(joiner: str) -> bool:
    """Chinese has no spaces, so a joiner may hold a whole clause."""
    return len(re.findall(r"[\u4e00-\u9fff]", joiner)) > 2 and not re.search(r"[是为為成：:=]了?\W*$", joiner)


def _is_unpacked(text: str, name: Name, joiner: str, value: Value) -> bool:
    """The first value in `user, password = "ann", "x"` is the user's."""
    is_pair = text[max(0, name.start - 2) : name.start] == ", " and text.startswith((', "', ", '"), value.end + 1)
    return is_pair and joiner == " = " and value.quoted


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
        if may_be_alone and not field and name.kind == "password" and value.text.isalpha():
            reply = _value(_step(text, value.end))  # After one word, as in "A: blueWhale47".
            is_reply = len(value.text) < 5 and value.text.lower() not in ("user", "name", "host", "id", "db")
            if is_reply and (reply.grade == STRONG or is_invented(reply.text)):
                yield reply
                return
        if field:
            least = {"password": PLAIN, "short": WEAK}.get(name.kind, STRONG)
            if not value.quoted and (step["joiner"] == " = " or text.startswith((",", " = "), value.end)):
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
        if value.grade and not LABEL.fullmatch(value.text) and (field or LINE_END.match(text, value.end)):
            yield value
            position = value.end
            if not is_removed:
                return
        elif "name" in value.text.lower():  # The next entry of a list.
            return
        else:
            may_be_alone = False


def _nearby(text: str, name: Name) -> Iterator[Span]:
    """Whatever the syntax, a word with capitals, digits and a symbol this close to "password" is one."""
    for found in _WITH_SYMBOL.finditer(text, max(0, name.start - 80), name.end + 120):
        word = found[0].rstrip(".")
        is_whole = not text[found.end() : found.end() + 1].isalnum() or not text[found.end()].isascii()
        if is_whole and not word.islower() and not word.isupper() and grade(word, True) == STRONG:
            yield found.start(), found.start() + len(word)


def _generated(text: str, name: Name) -> Iterator[Span]:
    """Its brackets and commas would end a value, or make it look like code."""
    found = _UNBROKEN.match(text, name.end)
    part = "quoted" if found and found["quoted"] else "bare"
    is_field = part == "bare" and text[name.start - 1 : name.start] in ("?", "&", "#", ";")  # More fields follow it.
    if found and not is_field and is_generated(found[part]):
        yield found.span(part)


def _before(text: str, name: Name) -> Iterator[Span]:
    """A value whose name follows it: in a sentence, a comment or a later attribute."""
    start = max(0, name.start - 120)
    lead = text[start : name.start]
    for hint, pattern in _BEFORE.items():
        found = re.search(pattern, lead) if hint in lead[-40:] else None
        if found and (grade(found[1], True) >= STRONG or (name.kind == "password" and is_invented(found[1]))):
            yield start + found.start(1), start + found.end(1)
