"""Builds Word documents and marks, and undoes our changes, for the tests and the benchmark."""

import re
from xml.dom import minidom

from council.editing.word import Mark
from tests.material.readers import files

AUTHOR = "Codex Council"
TYPES = '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>'
NEW_WORDS = ["amended", "two words", "<b>&amp;", "改正", "“so”", "naïve"]


def document(body, related=(), **parts):
    return with_types(files.docx(body, related, **parts))


def with_types(data):
    return files.package({"[Content_Types].xml": TYPES, **files.unpacked(data)})


def random_marks(chance, text, count, new_words=NEW_WORDS):
    """Marks on passages that do not overlap, each of which replaces, drops or adds words, or only comments."""
    words = list(re.finditer(r"\S+", text))
    edges = sorted(chance.sample(range(len(words)), min(count, len(words))))
    marks = []
    for first, limit in zip(edges, [*edges[1:], len(words)]):
        start, end = words[first].start(), words[min(first + chance.randrange(6), limit - 1)].end()
        pieces = re.split(r"(\s+)", text[start:end])
        for _ in range(chance.randint(1, 2)):
            at, new = chance.randrange(len(pieces)), chance.choice(new_words)
            pieces[at] = chance.choice([new, "", f"{pieces[at]} {new}", f"{new} {pieces[at]}"])
        replacement = "".join(pieces) if chance.random() < 0.8 else None
        marks.append(Mark((start, end), replacement, "Why." if replacement is None or chance.random() < 0.3 else ""))
    return marks


def corrected(text, marks, tracked):
    for (start, end), new, _ in sorted((marks[index] for index in tracked), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def settled(data, accept=False):
    """The document without our comments, and with our changes rejected unless `accept`. Those of others stay."""
    parts = files.unpacked(data)
    trees = {name: minidom.parseString(xml) for name, xml in parts.items() if name.endswith(".xml")}

    def ours(tree, tag):
        return [node for node in tree.getElementsByTagName(tag) if node.getAttribute("w:author") == AUTHOR]

    keys = {node.getAttribute("w:id") for tree in trees.values() for node in ours(tree, "w:comment")}
    for name, tree in trees.items():
        for tag in ("w:comment", "w:commentRangeStart", "w:commentRangeEnd", "w:commentReference"):
            for node in tree.getElementsByTagName(tag):
                if node.getAttribute("w:id") in keys:
                    node = node.parentNode if tag == "w:commentReference" else node
                    node.parentNode.removeChild(node)
        for node in [] if accept else ours(tree, "w:del"):
            for text in node.getElementsByTagName("w:delText"):
                text.tagName = "w:t"
            for child in list(node.childNodes):
                node.parentNode.insertBefore(child, node)
            node.parentNode.removeChild(node)
        for node in [] if accept else ours(tree, "w:ins"):
            if node.parentNode.tagName == "w:rPr":
                paragraph = node.parentNode.parentNode.parentNode
                following = paragraph.nextSibling
                first = next((child for child in following.childNodes if child.nodeName != "w:pPr"), None)
                for child in paragraph.childNodes[1:]:
                    following.insertBefore(child, first)
                node = paragraph
            node.parentNode.removeChild(node)
        parts[name] = tree.toxml("utf-8")
    return files.package(parts)
