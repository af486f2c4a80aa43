"""Unpacks the sessions that release 0.1.1 stored."""

import binascii
import json

from tests import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "format1"


def unpack(test, name):
    text = (FIXTURES / f"{name}.json").read_text(encoding="utf-8")
    for mark, folder in (("@WORK@", test.work), ("@STATE@", test.state)):
        text = text.replace(mark, folder.as_posix())
    bundle = json.loads(text)
    session = test.state / "sessions" / bundle["id"]
    if session.exists():  # The same session, at another moment.
        session.rename(test.tmp / f"before-{name}")
    for path, content in bundle["workspace"].items():
        test.write(path, content)
    for path, content in bundle["files"].items():
        if isinstance(content, dict):
            # A checksum covers the paths that were just filled in.
            if content.pop("checksum", None) is not None:
                content["checksum"] = binascii.crc32(json.dumps(content, sort_keys=True).encode())
            content = json.dumps(content)
        (session / path).parent.mkdir(parents=True, exist_ok=True)
        (session / path).write_bytes(content.encode())
    return session, bundle["reported"]
