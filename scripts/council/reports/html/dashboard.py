"""All sessions on one page: their verdicts, and spending by day."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from council.base.jsondata import Json
from council.base.resources import command, say, table, text
from council.reports.html.shell import document, escape

TONES = {
    "good": ("approved", "converged", "lgtm", "publish", "execute", "build"),
    "bad": ("needs-revision", "rejected", "revise", "stop", "deadlock", "damaged"),
    "quiet": ("incomplete", "completed"),
}


def page(data: Json, language: str, addresses: Mapping[str, str]) -> str:
    """`addresses` has the address of each session's verdict, by its id."""
    title = say(language, "dashboard.title")
    if data["sessions"]:
        content = _content(data, language, addresses)
    else:
        demo = escape(command("demo", "--open", anywhere=True))
        content = f'<div class="card"><p>{escape(say(language, "dashboard.empty"))}</p><pre>{demo}</pre></div>'
    body = f'<header><p class="brand">Codex Council</p></header>\n<main>\n<h1>{escape(title)}</h1>\n{content}\n</main>'
    return document(title, language, body, text("html/dashboard.css"))


def _content(data: Json, language: str, addresses: Mapping[str, str]) -> str:
    by_day: dict[str, list[Json]] = {}
    for row in data["sessions"]:
        by_day.setdefault(row["created_at"][:10], []).append(row)
    most = max((day["measured_tokens"] for day in data["days"]), default=0) or 1
    days = (
        (
            escape(day["day"]),
            _number(day["sessions"]),
            *(escape(_sum(by_day[day["day"]], key, language)) for key in ("measured_tokens", "credits")),
            f'<span class="bar"><span style="width:{day["measured_tokens"] / most:.0%}"></span></span>',
        )
        for day in reversed(data["days"])
    )
    rows = (
        (
            _topic(row, addresses.get(row["session_id"], "")),
            _badge(row["verdict"], language),
            *(_number(row[key]) for key in ("open_blockers", "estimated_total_tokens")),
            escape(_sum([row], "measured_tokens", language)),
        )
        for row in data["sessions"]
    )
    verdicts = " ".join(_badge(verdict, language, f" · {count}") for verdict, count in data["verdicts"].items())
    tokens = _sum(data["sessions"], "measured_tokens", language)
    return f"""<p>{escape(say(language, "dashboard.totals", sessions=data["session_count"], tokens=tokens))}</p>
<p>{verdicts}</p>
{_table(language, "sessions", rows, first_number=2)}
{_table(language, "days", days, first_number=1)}
<p class="muted">{escape(say(language, "dashboard.limits"))}</p>"""


def _table(language: str, name: str, rows: Iterable[Sequence[str]], first_number: int) -> str:
    title, *headers = map(escape, say(language, f"dashboard.{name}").split("|"))
    kinds = ["number" if number >= first_number else "" for number in range(len(headers))]
    head = "".join(f'<th scope="col" class="{kind}">{header}</th>' for kind, header in zip(kinds, headers))
    # On a phone there is no row of headers, and each figure carries its own.
    openings = [f'<td class="{kind}" data-label="{header}">' for kind, header in zip(kinds, headers)]
    body = "\n".join(f"<tr>{''.join(f'{one}{cell}</td>' for one, cell in zip(openings, row))}</tr>" for row in rows)
    return (
        f'<h2>{title}</h2>\n<div class="card {name}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table></div>"
    )


def _topic(row: Json, address: str) -> str:
    name = f'{escape(row["topic"][:200])}<br><span class="muted">{escape(row["session_id"])}</span>'
    return f'<a href="{escape(address)}">{name}</a>' if address else name


def _sum(rows: Sequence[Json], key: str, language: str) -> str:
    """What was not measured is not zero, so a sum says whether it is whole."""
    known = [row[key] for row in rows if row[key]]
    if not known:
        return say(language, "dashboard.unknown")
    whole = len(known) == len(rows) and all(row["measured"] == "whole" for row in rows)
    return _number(sum(known)) if whole else say(language, "dashboard.partial", figure=_number(sum(known)))


def _number(value: object) -> str:
    return f"{value:,.1f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else "–"


def _badge(verdict: str, language: str, more: str = "") -> str:
    tone = next((tone for tone, verdicts in TONES.items() if verdict in verdicts), "warn")
    words = say(language, f"report.state.{verdict}") if f"state.{verdict}" in table("messages/report") else verdict
    return f'<span class="badge {tone}">{escape(words)}{more}</span>'
