"""The sentences that every format of a report shares."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import PurePath

from council.base.jsondata import Json
from council.judging import ledger
from council.model import roles
from council.model.plan import Omission, Plan
from council.model.verdict import Finding, Spot, Verdict
from council.reports import limits, places, sitting
from council.settings import rates

LEADING_OMISSIONS = 5  # Of each reason, under the headline.
PLACES_NAMED = 8


class Wording:
    def __init__(self, plan: Plan, verdict: Verdict) -> None:
        self.plan = plan
        self.verdict = verdict
        self.session_id = PurePath(verdict.session).name
        # An id finds a session only in the usual folder.
        self.session_argument = verdict.session if plan.request.session_root else self.session_id
        self._roles = {seat.seat: seat.role for seat in verdict.seats}

    def say(self, key: str, /, **values: object) -> str:
        return self.plan.say(f"report.{key}", **values)

    def joined(self, words: Iterable[str]) -> str:
        return self.say("comma").join(words)

    def name(self, seat: str) -> str:
        """A seat's persona or title, with its round or item where it has one."""
        role = roles.every().get(self._roles.get(seat, seat))
        if role is None:
            return seat
        label = role.label(self.plan.request.domain, self.plan.language)
        return label if seat == role.id else f"{label} ({seat.removeprefix(role.id).strip('-.')})"

    def decision(self) -> str:
        verdict = self.verdict
        if verdict.status != "completed":
            if verdict.paused:
                return self.say("paused")
            kind = next((seat.kind for seat in verdict.seats if seat.status in ("waiting", "failed")), "")
            peers = [seat for seat in verdict.seats if seat.kind == kind or kind != "member"]
            answered = sum(seat.status == "answered" for seat in peers)
            return self.say("incomplete.members" if kind == "member" else "incomplete", done=answered, all=len(peers))
        if verdict.outcome:
            state = self.plan.say(f"{self.plan.protocol}.outcome.{verdict.outcome}")
        else:
            state = self.say(f"state.{verdict.final_state or 'unstated'}")
        if count := sum(item.holds for item in verdict.findings):
            return self.say("decision.blockers" if count > 1 else "decision.blocker", state=state, count=count)
        if verdict.confidence in (None, "blocked"):
            return state
        return self.say("decision", state=state, confidence=self.say(f"confidence.{verdict.confidence}"))

    @property
    def is_overtaken(self) -> bool:
        """Whether the user has decided against what the summary and the next step argue for."""
        findings = self.verdict.findings
        accepted = any(item.status == "accepted-risk" for item in findings) and not any(item.holds for item in findings)
        return bool(self.verdict.summary) and (self.verdict.overruled or accepted)

    def opening(self) -> list[str]:
        """The notes and the summary."""
        return [*self.verdict.notes, *([self.say("overtaken")] if self.is_overtaken else []), self.verdict.summary]

    def missing(self) -> list[str]:
        """Who failed or was skipped, and why; then who has yet to be asked."""
        causes: dict[tuple[str, str], list[str]] = {}
        for status in ("failed", "skipped", "waiting"):
            for seat in self.verdict.seats:
                if seat.status == status:
                    causes.setdefault((status, seat.problem), []).append(self.name(seat.seat))
        return [
            self.say(f"missing.{status}", who=self.joined(names), why=why) for (status, why), names in causes.items()
        ]

    def caveats(self) -> list[str]:
        """What the verdict does not cover, the gravest first, and which seats were tuned."""
        lines = []
        for alike in _by_reason(self.plan):
            lines += [one.worded(self.plan.language) for one in alike[:LEADING_OMISSIONS]]
            if more := len(alike[LEADING_OMISSIONS:]):
                lines.append(self.plan.say("verdict.more-omissions", count=more))
        return lines + self.altered()

    def altered(self) -> list[str]:
        who = self.joined(map(self.name, altered_seats(self.plan)))
        return [self.plan.say("verdict.altered", who=who)] if who else []

    def also(self, item: Finding) -> list[Finding]:
        """The other claims of a merged blocker that must be shown with it."""
        return ledger.distinct(item)[1:] if item.severity == "blocker" else []

    def label(self, item: Finding) -> str:
        return " ".join(filter(None, (item.id, self.status(item), self.where(item)))) + " —"

    def status(self, item: Finding) -> str:
        return "" if item.status == "open" else self.say(f"status.{item.status}")

    def claim(self, item: Finding) -> str:
        return f"{self.label(item)} {item.claim}"

    def where(self, item: Finding) -> str:
        """The file and line, with those of its duplicates where they differ."""
        return self.joined(dict.fromkeys(self.place(one) for one in (item, *item.duplicates) if one.path))

    def place(self, item: Finding) -> str:
        spots = item.places if item.ambiguous else (Spot(item.path or "", item.line),)
        names = [self._spot(item, path, line) for path, line in spots[:PLACES_NAMED]]
        if len(spots) > len(names):
            names.append(self.say("place.more", count=len(spots) - len(names)))
        text = self.say("place.removed", place=self.joined(names)) if item.removed else self.joined(names)
        return self.say("place.ambiguous", places=text) if item.ambiguous else text

    def _spot(self, item: Finding, path: str, line: int | None) -> str:
        if place := places.of(self.plan, item, path, line):
            return places.worded(self.plan.language, path, place)
        return f"{path}:{line}" if line else path

    def history(self, item: Finding) -> str:
        """Who raised a finding, and how each checker ruled unless all agree."""
        members = {opinion.seat for opinion in self.verdict.opinions}
        authors, count = self.joined(map(self.name, item.authors)), len(item.authors)
        if count > 2 and members.issuperset(item.authors):
            authors = self.say("all-members" if count == len(members) else "some-members", count=count)
        sentences = [self.say("raised-by", who=authors)]
        rulings = {check.ruling for check in item.checks}
        if "blocking" in rulings and rulings <= {"blocking", "upheld", "open"}:
            return self.say("space").join([*sentences, self.say("confirmed")])
        if rulings in ({"minor", "downgraded"}, {"refuted", "dismissed"}):  # Its label says as much.
            return sentences[0]
        for ruling in dict.fromkeys(check.ruling for check in item.checks):
            who = self.joined(self.name(check.seat) for check in item.checks if check.ruling == ruling)
            sentences.append(self.say("ruled", who=who, ruling=self.say(f"ruling.{ruling}")))
        return self.say("space").join(sentences)

    def closing_reason(self, item: Finding) -> str:
        """Why a blocker no longer holds the verdict, or why it still does against the Chairman's word."""
        return item.note or (item.checks[-1].reason if item.checks and not item.holds else "")

    def cost(self) -> str:
        usage, estimate, seats = self.verdict.usage, self.plan.estimate, self.verdict.seats
        lines = [self.say("cost.estimated", total=estimate.total, low=estimate.low, high=estimate.high)]
        measured = [seat for seat in seats if seat.usage]
        if not usage.total:
            return self.say("space").join([*lines, self.say("cost.unmeasured")])
        lines.append(self.say("cost.measured", total=usage.total, **usage._asdict()))
        if all(seat.credits is not None for seat in measured):
            dates = self.joined(sorted({rates.rate_date(seat.model) for seat in measured}))
            lines.append(self.say("cost.credits", credits=sum(seat.credits or 0 for seat in measured), date=dates))
        if silent := [self.name(seat.seat) for seat in seats if seat.status == "answered" and not seat.usage]:
            lines.append(self.say("cost.partly", who=self.joined(silent)))
        return self.say("space").join(lines + limits.taken(self.plan.language, self.verdict.limits))

    def about(self) -> list[str]:
        """The cost, which models sat, who the Chairman was, omissions past the leading ones, and the session's id."""
        lines = [self.cost(), *sitting.lines(self.verdict.seats, self.plan.language, self.name)]
        for seat in self.verdict.seats:
            if seat.kind == "chairman" and seat.status == "answered":
                native = any(other.via == "native" for other in self.verdict.seats)
                lines.append(self.say(f"chairman.{'native' if native and seat.via != 'exec' else seat.via}"))
            if seat.off_plan:
                who = self.name(seat.seat)
                lines.append(self.say("mismatch", who=who, planned=seat.planned_model, seen=seat.model))
        rest = (one for alike in _by_reason(self.plan) for one in alike[LEADING_OMISSIONS:])
        return [*lines, *(one.worded(self.plan.language) for one in rest), self.say("session", id=self.session_id)]

    def ranking(self, ranking: Json) -> list[str]:
        lines = []
        for row in ranking["ranking"]:
            label, author = row["candidate_id"], ranking["authors"].get(row["candidate_id"])
            line = f"{label} {self.name(author)}" if author else label
            line += "" if row["raw_mean"] is None else f" {row['raw_mean']:.1f}"
            lines.append(f"{line} ({'; '.join(row['blocking_issues'])})" if row["blocking_issues"] else line)
        confidence = self.say(f"confidence.{ranking['confidence']}")
        return [self.say("ranking.order", order=" · ".join(lines), confidence=confidence), *self.warnings(ranking)]

    def warnings(self, ranking: Json) -> list[str]:
        """One about a reviewer begins with its seat's id."""
        return [self.name(seat) + gap + rest for seat, gap, rest in (one.partition(" ") for one in ranking["warnings"])]


def altered_seats(plan: Plan) -> list[str]:
    return [seat.role for seat in plan.seats if seat.alter and roles.every()[seat.role].takes_alter]


def omissions(plan: Plan) -> list[str]:
    return [one.worded(plan.language) for one in plan.material.omissions]


def _by_reason(plan: Plan) -> list[list[Omission]]:
    groups: dict[str, list[Omission]] = {}
    for one in plan.material.omissions:
        groups.setdefault(one.reason, []).append(one)
    gravity = ("committed", "unread", "masked", "excused")
    return sorted(groups.values(), key=lambda alike: gravity.index(alike[0].standing))
