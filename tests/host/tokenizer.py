"""Counts tokens with a real tokenizer."""

import shutil
import subprocess

from tests import support

COUNT = "const t=require('gpt-tokenizer');console.log(t.countTokens(require('fs').readFileSync(0,'utf8')))"


def true_count(text):
    node = support.require(shutil.which("node"), "Node.js")
    done = subprocess.run([node, "-e", COUNT], input=text, capture_output=True, encoding="utf-8")
    return int(support.require(done.stdout, "gpt-tokenizer on NODE_PATH"))
