"""What a plan challenge came to: each round in a line, the changes, and the disputes that remain."""

from __future__ import annotations

from council.judging import ledger, rules
from council.judging.findings import read as read_findings
from council.model.events import Events
from council.model.plan import Material, Plan, Source
from council.model.revised import RevisedFile
from council.model.verdict import Check, Finding, Section, Verdict
from council.protocols.challenge import debate
from council.protocols.challenge.debate import Challenge, Debate, Round, Wording


def version_file(number: int) -> str:
    return f"versions/plan-{number}.md"


def news(plan: Plan, state: Debate) -> str:
    """The last round that is over."""
    over = [one for one in state.rounds if one.responses is not None or not one.asked]
    return _round_line(plan, over[-1]) if over else ""


def _round_line(plan: Plan, one: Round) -> str:
    if not one.asked:
        return plan.say("challenge.round.lgtm" if one.lgtm else "challenge.round.quiet", n=one.number)
    counts = {"accepted": len(one.decided("accept")), "rejected": len(one.decided("reject"))}
    return plan.say("challenge.round", n=one.number, raised=len(one.asked), **counts)


def verdict(plan: Plan, events: Events) -> Verdict:
    state = debate.replay(plan, events)
    findings = rules.standing(plan, events, [_finding(plan, state, key) for key in state.challenges])
    changes = [
        _entry(key, state.challenges[key], one.number, response.reason)
        for one in state.rounds
        for key, response in (one.responses or {}).items()
        if response.decision == "accept"
    ]
    disputes = [
        plan.say("challenge.dispute", entry=_entry(key, one, len(state.versions), one.response.reason))
        for key, one in state.challenges.items()
        if one.stands and one.response and one.decision == "reject"
    ]
    waived = bool(state.outcome) and any(item.status == "accepted-risk" for item in findings)
    diff, latest = _diff(plan, state), version_file(len(state.versions)) if state.versions else None
    objected = {key for key, one in state.challenges.items() if one.contested}
    contested = ", ".join(item.id for item in findings if item.holds and item.id in objected)
    withheld = plan.say("challenge.not-written", ids=contested) if contested else ""
    result = Verdict(
        final_state="approved" if state.outcome == "lgtm" or waived else None,
        summary="\n".join(_round_line(plan, one) for one in state.rounds),
        findings=findings,
        dissent=tuple(disputes),
        deliverable=state.versions[-1] if state.versions and not plan.material.sources else "",
        notes=(plan.say("challenge.kept", name=latest),) if latest else (),
        sections=(Section(plan.say("challenge.changes"), items=tuple(changes), code=diff),),
        outcome=state.outcome,
        rounds=len(state.rounds),
        extra={"diff": diff, "plan_file": latest},
        revised=RevisedFile(latest, debate.edits(plan, state), withheld) if latest else None,
        files={version_file(number): text for number, text in enumerate(state.versions, 1)},
    )
    return rules.conclude_unrated(plan, events, result)


def _entry(key: str, challenge: Challenge, number: int, reason: str) -> str:
    """The claim as it stood in that round, with the author's answer."""
    claims = [one.finding.claim for one in challenge.wordings if one.round <= number]
    return f"{key}: {claims[-1]} → {reason}"


def _finding(plan: Plan, state: Debate, key: str) -> Finding:
    """The newest claim leads. Only the critic's ruling closes it: the author would be marking their own work."""
    challenge = state.challenges[key]
    claims: dict[tuple[str, str], Finding] = {}
    for wording in reversed(challenge.wordings):
        item = _located(plan, state, wording)
        if challenge.priority == "high":
            item = item._replace(severity="blocker")
        claims.setdefault((item.quote, item.claim), item._replace(id=key, note=_note(plan, challenge)))
    merged = ledger.regroup(list(claims.values()))
    if not challenge.ruling:
        return merged
    check = Check("critic", challenge.ruling.ruling, challenge.ruling.reason)
    return ledger.regroup([ledger.rule(claim, check) for claim in ledger.claims(merged)])


def _located(plan: Plan, state: Debate, wording: Wording) -> Finding:
    """Its quote is looked up in the version that the critic was reading."""
    number, sources = wording.round, plan.material.sources
    judged = sources[0] if number == 1 and sources else Source(version_file(number), state.versions[number - 1])
    seen = plan._replace(material=Material((judged, *sources[1:])))
    return read_findings(seen, f"critic-{number}", "", [wording.finding])[0]


def _note(plan: Plan, challenge: Challenge) -> str:
    if not challenge.response:
        return plan.say("challenge.unanswered") if challenge.stands else ""
    how = "rejected" if challenge.decision == "reject" else "unconfirmed" if challenge.stands else "accepted"
    return plan.say(f"challenge.{how}", reason=challenge.response.reason)


def _diff(plan: Plan, state: Debate) -> str:
    if len(set(state.versions)) < 2:
        return ""
    from difflib import unified_diff

    name = plan.material.sources[0].path if plan.material.sources else "plan.md"
    before, after = (text.rstrip("\n").split("\n") for text in (state.versions[0], state.versions[-1]))
    return "".join(f"{line}\n" for line in unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm=""))
