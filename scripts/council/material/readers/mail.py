"""An email as a mail program shows it: who, when and what about, then the body, with each attachment named."""

from __future__ import annotations

import re
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message as Mail

from council.base.messages import Message
from council.material.readers import web
from council.material.readers.result import Reading, Refusal
from council.material.readers.writer import Writer, one_line

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bqBQ]\?[^?]*\?=(?:\s+(?==\?))?)+")
_MAX_PARTS = 2000


def read(data: bytes, limit: int) -> Reading:
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    if data.count(b"\n") > limit:
        raise Refusal("oversized", Message("{limit:,} lines", limit=limit))
    if data.lower().count(b"\ncontent-type:") > _MAX_PARTS:
        raise Refusal("oversized", Message("{max_parts:,} parts", max_parts=_MAX_PARTS))
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    if message.get_content_type() in _ENCRYPTED:
        raise Refusal("encrypted")
    out = Writer(limit)
    _message(message, out)
    return out.finish()


def _message(message: Mail, out: Writer) -> None:
    for name in _HEADERS:
        for key, raw in message.raw_items():
            if key.lower() == name.lower():
                out.line(f"{name}: {_header(raw)}")
    if out.length:
        out.end_line(keep_empty=True)
    _body(message, out)


def _header(raw: str) -> str:
    def decoded(match: re.Match[str]) -> str:
        try:
            pieces = decode_header(match[0])
        except HeaderParseError:
            return match[0]
        return "".join(each if isinstance(each, str) else _decoded(each, label) for each, label in pieces)

    text = one_line(_decoded(raw.encode("utf-8", "surrogateescape"), None))
    # Decoding takes quadratic time, and no real header is so long.
    return one_line(_ENCODED_WORDS.sub(decoded, text)) if len(text) < 20_000 else text


def _decoded(data: bytes, label: str | None) -> str:
    return data.decode(web.codec(label or "utf-8"), "replace")


def _body(part: Mail, out: Writer) -> None:
    kind, payload = part.get_content_type(), part.get_payload()
    parts = [each for each in payload if isinstance(each, Mail)] if isinstance(payload, list) else []
    if transfer := part.get("Content-Transfer-Encoding"):  # With a space after its name, nothing would be decoded.
        part.replace_header("Content-Transfer-Encoding", str(transfer).strip())
        if isinstance(payload, str) and str(transfer).strip().lower() == "quoted-printable" and payload.isascii():
            part.set_payload(re.sub(r"=[ \t]+(?=\r?\n)", "=", payload))  # A server may pad a wrapped line.
    if parts and kind == "message/rfc822":
        out.line("[attached message]")
        _message(parts[0], out)
    elif parts and kind == "multipart/alternative":  # The last form that can be shown is the one that people see.
        _body(next((each for each in reversed(parts) if _has_text(each)), parts[0]), out)
    elif parts and kind == "multipart/related":  # The others are its pictures and styles, marked where they stand.
        _body(parts[0], out)
        is_page = any(each.get_content_type() == "text/html" for each in parts[0].walk())
        for each in parts[1:]:
            if not (is_page and each.get_content_type().startswith(("image/", "text/css", "font/"))):
                _body(each, out)
    elif parts:
        for each in parts:
            _body(each, out)
    elif not _is_text(part):
        out.lose("picture" if kind.startswith("image/") else "attachment", _header(part.get_filename() or kind))
    elif isinstance(content := part.get_payload(decode=True), bytes):
        text = _decoded(content, part.get_content_charset()).replace("\r\n", "\n")
        if kind == "text/html":
            web.write(text, out)
        elif str(part.get_param("format", "")).lower() == "flowed":
            joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
            out.write(re.sub(r"(?<!^--) \n(?=[^>\n])", joint, text, flags=re.MULTILINE))
        else:
            out.write(text)
    out.end_line()


def _is_text(part: Mail) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and part.get_content_disposition() != "attachment"


def _has_text(part: Mail) -> bool:
    return any(_is_text(each) and str(each.get_payload()).strip() for each in part.walk())
