"""What a plan challenge came to: each round in a line, the changes, and the disputes that remain."""

from __future__ import annotations

from collections.abc import Iterator

from council.events import Events
from council.judging import debate, dockets, ledger
from council.judging.debate import Debate, Round
from council.plan import Material, Plan, Source
from council.resources import say
from council.verdict import Finding, Section, Verdict


def version_file(number: int) -> str:
    return f"versions/plan-{number}.md"


def news(plan: Plan, state: Debate) -> str:
    """The last round that is over."""
    over = [one for one in state.rounds if one.responses is not None or not one.challenges]
    return _round_line(plan, over[-1]) if over else ""


def _round_line(plan: Plan, one: Round) -> str:
    if not one.challenges:
        return say(
            plan.language, f"challenge.round.{'lgtm' if one.lgtm and not one.repeated else 'quiet'}", n=one.number
        )
    counts = {"accepted": len(one.decided("accept")), "rejected": len(one.decided("reject"))}
    return say(plan.language, "challenge.round", n=one.number, raised=len(one.challenges), **counts)


def verdict(plan: Plan, events: Events) -> Verdict:
    state, language = debate.replay(plan, events), plan.language
    findings = [item for one in state.rounds for item in _findings(plan, state, one)]
    findings.sort(key=lambda item: (not item.holds, ledger.STATUS_ORDER.index(item.status)))
    changes, disputes = [], []
    for one in state.rounds:
        for key, response in (one.responses or {}).items():
            entry = f"{key}: {one.challenges[key]['claim']} → {response['reason']}"
            if response["decision"] == "accept":
                changes.append(entry)
            elif state.outcome != "lgtm":
                disputes.append(say(language, "challenge.dispute", entry=entry))
    holding = any(item.holds for item in findings)
    unsettled = holding or (not state.outcome and events.settled(state.waiting))
    diff = _diff(plan, state)
    return Verdict(
        final_state="needs-revision" if unsettled else "approved" if state.outcome == "lgtm" else None,
        confidence="blocked" if holding else None,
        summary="\n".join(_round_line(plan, one) for one in state.rounds),
        findings=tuple(findings),
        dissent=tuple(disputes),
        deliverable=state.versions[-1] if state.versions and not plan.material.sources else "",
        notes=(say(language, "challenge.kept", name=version_file(len(state.versions))),) if state.versions else (),
        sections=(Section(say(language, "challenge.changes"), items=tuple(changes), code=diff),),
        outcome=state.outcome,
        rounds=len(state.rounds),
        extra={"diff": diff, "plan_file": version_file(len(state.versions)) if state.versions else None},
        files={version_file(number): text for number, text in enumerate(state.versions, 1)},
    )


def _findings(plan: Plan, state: Debate, one: Round) -> Iterator[Finding]:
    """A challenge is fixed once the critic has seen the revision and let it pass."""
    original = one.number == 1 and plan.material.sources
    judged = plan.material.sources[0] if original else Source(version_file(one.number), state.versions[one.number - 1])
    material = Material((judged, *plan.material.sources[1:]))
    raised = [
        {**item, "severity": "blocker" if item["priority"] == "high" else "improvement"}
        for item in one.challenges.values()
    ]
    found = dockets.read_findings(plan._replace(material=material), f"critic-{one.number}", "", raised)
    for key, item in zip(one.challenges, found):
        response = (one.responses or {}).get(key)
        seen_again = one.number < len(state.rounds) and key not in state.rounds[-1].repeated
        if not response:
            status, how = "open", "unanswered"
        elif response["decision"] == "reject":
            status, how = "dismissed" if state.outcome == "lgtm" else "open", "rejected"
        else:
            status, how = ("fixed", "accepted") if seen_again else ("open", "unconfirmed")
        note = say(plan.language, f"challenge.{how}", reason=response["reason"] if response else "")
        yield item._replace(id=key, status=status, note=note)


def _diff(plan: Plan, state: Debate) -> str:
    if len(set(state.versions)) < 2:
        return ""
    from difflib import unified_diff

    name = plan.material.sources[0].path if plan.material.sources else "plan.md"
    before, after = (text.rstrip("\n").split("\n") for text in (state.versions[0], state.versions[-1]))
    return "".join(f"{line}\n" for line in unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm=""))
