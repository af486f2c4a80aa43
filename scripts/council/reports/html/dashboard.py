"""All sessions on one page: their verdicts, and spending by day."""

from __future__ import annotations

from collections.abc import Iterable

from council.base.jsondata import Json
from council.base.resources import say, table
from council.reports.html.shell import document, escape

TONES = {
    "good": ("approved", "converged", "lgtm", "publish", "execute", "build"),
    "bad": ("needs-revision", "rejected", "revise", "stop", "deadlock", "damaged"),
    "quiet": ("incomplete", "completed"),
}


def page(data: Json, language: str) -> str:
    title = say(language, "dashboard.title")
    most = max((day["measured_tokens"] for day in data["days"]), default=0) or 1
    days = (
        _cell(day["day"])
        + "".join(_number(day[key]) for key in ("sessions", "measured_tokens", "credits"))
        + _bar(day["measured_tokens"] / most)
        for day in reversed(data["days"])
    )
    rows = (
        f'<td>{escape(row["topic"][:200])}<br><span class="muted">{escape(row["session_id"])}</span></td>'
        f"<td>{_badge(row['verdict'], language)}</td>"
        + "".join(_number(row[key]) for key in ("open_blockers", "estimated_total_tokens", "measured_tokens"))
        for row in data["sessions"]
    )
    verdicts = " ".join(_badge(verdict, language, f" · {count}") for verdict, count in data["verdicts"].items())
    body = f"""<header><p class="brand">Codex Council</p></header>
<main>
<h1>{escape(title)}</h1>
<p>{escape(say(language, "dashboard.totals", sessions=data["session_count"], tokens=data["measured_tokens"]))}</p>
<p>{verdicts}</p>
{_table(language, "days", days, first_number=1)}
{_table(language, "sessions", rows, first_number=2)}
<p class="muted">{escape(say(language, "dashboard.limits"))}</p>
</main>"""
    return document(title, language, body)


def _table(language: str, name: str, rows: Iterable[str], first_number: int) -> str:
    title, *headers = map(escape, say(language, f"dashboard.{name}").split("|"))
    kinds = ("number" if number >= first_number else "" for number in range(len(headers)))
    head = "".join(f'<th scope="col" class="{kind}">{header}</th>' for kind, header in zip(kinds, headers))
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<h2>{title}</h2>\n<div class="card scroll" role="region" tabindex="0" aria-label="{title}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table></div>"
    )


def _cell(text: str) -> str:
    return f"<td>{escape(text)}</td>"


def _bar(share: float) -> str:
    return f'<td style="width:45%"><span class="bar"><span style="width:{share:.0%}"></span></span></td>'


def _number(value: object) -> str:
    shown = f"{value:,.1f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else ""
    return f'<td class="number">{shown if value else "–"}</td>'


def _badge(verdict: str, language: str, more: str = "") -> str:
    tone = next((tone for tone, verdicts in TONES.items() if verdict in verdicts), "warn")
    words = say(language, f"report.state.{verdict}") if f"state.{verdict}" in table("messages/report") else verdict
    return f'<span class="badge {tone}">{escape(words)}{more}</span>'
