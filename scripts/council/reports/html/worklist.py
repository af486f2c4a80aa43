"""The one list of all findings, and the controls that data/html/report.js brings to life."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from council.base import resources
from council.reports import changes
from council.reports.html import notes
from council.reports.html.notes import KINDS, Note, labelled, prose, say
from council.reports.html.shell import escape
from council.reports.wording import Wording


def section(words: Wording, placed: Sequence[Note]) -> str:
    if not placed:
        return ""
    rows = "".join(_row(words, note) for note in placed)
    return (
        f'<section id="findings" tabindex="-1" data-session="{escape(words.session_id)}">'
        f"<h2>{say(words, 'findings')}</h2>\n{_filters(words, placed)}"
        f'<ol class="card worklist">\n{rows}</ol>'
        f'<p id="none-shown" class="card" hidden>{say(words, "none-shown")}</p>'
        f"{_command(words, placed)}</section>\n"
    )


def tally(words: Wording, placed: Sequence[Note]) -> str:
    """How many there are of each kind, as links to the first of each."""
    counts, firsts = Counter(note.kind for note in placed), {note.kind: note for note in reversed(placed)}
    links = "".join(
        f'<a class="badge {firsts[kind].tone}" href="#{firsts[kind].anchor}-row">'
        f"{say(words, f'kind.{kind}', count=counts[kind])}</a>"
        for kind in KINDS
        if counts[kind]
    )
    return f'<p class="tally">{links}</p>' if links else ""


def bar(words: Wording, placed: Sequence[Note]) -> str:
    """Stays in view while the reader works through the material."""
    total = sum(note.to_do for note in placed)
    if not total:
        return ""
    return (
        f'<aside id="bar" class="scripted"><progress max="{total}" value="0" aria-hidden="true"></progress>'
        f'<span role="status">{say(words, "progress")} <b id="done">0</b>/{total}</span>'
        f'<span class="muted keys">{say(words, "keys")}</span>'
        f'<button id="copy" data-copied="{say(words, "copied")}" hidden>{say(words, "copy")}</button>'
        f'<button data-go="list">{say(words, "list")}</button><button data-go="back">{say(words, "back")}</button>'
        f'<button data-go="next">{say(words, "next")}</button></aside>'
    )


def _row(words: Wording, note: Note) -> str:
    item = note.finding
    others = "".join(
        labelled(words.say("also"), words.claim(twin)) + notes.quoted(words, twin) for twin in words.also(item)
    )
    edit = " data-edit" if note.applies else ""
    return (
        f'<li id="{note.anchor}-row" class="{note.tone}" tabindex="-1" data-note="{note.anchor}"'
        f' data-key="{escape(item.id)}" data-kind="{note.kind}"{edit}>{notes.pin(words, note)}<div>'
        f'<p class="label"><b>{notes.title(words, note)}</b> {notes.places(words, note)}</p>'
        f'<p class="claim"><a href="#{note.anchor}">{prose(item.claim)}</a></p>'
        f"{notes.change(note) or notes.quoted(words, item)}{notes.details(words, note)}{others}"
        f"</div>{notes.ticks(words, note)}</li>\n"
    )


def _filters(words: Wording, placed: Sequence[Note]) -> str:
    counts = Counter(note.kind for note in placed)
    labels = {"": say(words, "kind.all", count=len(placed))}
    labels |= {kind: say(words, f"kind.{kind}", count=counts[kind]) for kind in KINDS if counts[kind]}
    kinds = "".join(f'<button data-filter="{kind}">{label}</button>' for kind, label in labels.items())
    every = f'<button id="tick-all">{say(words, "tick-all")}</button>' if any(note.applies for note in placed) else ""
    return (
        f'<div class="filters scripted" role="group" aria-label="{say(words, "filters")}">{kinds}'
        f'<button id="only-left">{say(words, "only-left")}</button>{every}</div>'
    )


def _command(words: Wording, placed: Sequence[Note]) -> str:
    """One line for the text files, and one for each Word file, whose tracked changes go into a copy."""
    ids: dict[str, list[str]] = {}
    for note in placed:
        if note.applies:
            ids.setdefault(_ending(words, note), []).append(note.finding.id)
    if not ids:
        return ""
    start = escape(resources.command("apply", "--session", words.session_argument, "--only", anywhere=True))
    lines = "".join(
        f'<pre class="command">{start} <span data-ids="{escape(listed)}">{escape(listed)}</span> {escape(ending)}</pre>'
        for ending, listed in zip(ids, map(",".join, ids.values()))
    )
    return (
        f'<div id="apply" class="card"><p class="unscripted">{say(words, "apply.all")}</p>'
        f'<p class="scripted none-chosen">{say(words, "apply.none")}</p>'
        f'<p class="scripted chosen">{say(words, "apply.chosen")}</p><div id="commands">{lines}</div></div>'
    )


def _ending(words: Wording, note: Note) -> str:
    if not note.in_word:
        return "--write"
    original = PurePath(words.plan.request.root, note.finding.path or "")
    return resources.quoted("--output", changes.copy_name(str(original)))
