"""True o200k token counts, from npm's gpt-tokenizer. Node.js must be on the PATH, and the package on NODE_PATH."""

import json
import shutil
import subprocess
import threading
from functools import cache

from tests import support

PROGRAM = """
const {countTokens} = require('gpt-tokenizer/encoding/o200k_base');
require('readline').createInterface({input: process.stdin})
  .on('line', line => console.log(countTokens(JSON.parse(line), {disallowedSpecial: new Set()})));
"""
_turn = threading.Lock()


@cache
def _node():
    """One process serves every count, and ends when this one closes its input."""
    command = [support.require(shutil.which("node"), "Node.js"), "-e", PROGRAM]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def count(text):
    with _turn:
        print(json.dumps(text), file=_node().stdin, flush=True)
        return int(support.require(_node().stdout.readline(), "gpt-tokenizer on NODE_PATH"))


def cut(text, tokens):
    """The start of a text, with about that many tokens. A text that is too short is repeated."""
    text *= tokens // count(text) + 1
    length = tokens
    for _ in range(8):
        length = round(length * tokens / count(text[:length]))
    return text[:length]
