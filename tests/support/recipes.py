"""The GitHub workflows that the docs print."""

import re
import textwrap


def script(workflow, name):
    step = workflow.partition(f"- name: {name}\n")[2].partition("\n      - ")[0]
    return textwrap.dedent(re.search(r"run: (?:\|\n)?(.*(?:\n {10}.*)*)", step)[1])
