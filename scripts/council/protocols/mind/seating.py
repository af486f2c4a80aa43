"""Who sits in a Mind: Forge's creators, then a full council, since nobody yet knows what the proposal will risk."""

from __future__ import annotations

from council.base.errors import CouncilError
from council.base.messages import Message
from council.engine.protocol import Planning
from council.engine.requests import with_notes
from council.model.plan import Plan
from council.model.request import Request
from council.protocols.council import seating
from council.protocols.forge import seating as forge

TAKES = (*forge.TAKES, "mode", "source_evidence")
MAX_ROUNDS = 2  # After two rounds, `--continue` sends the proposal to the Council.


def prepare(request: Request, planning: Planning) -> Request:
    if request.mode == "fast":
        raise CouncilError("Mind always seats the full council.", Message("Use {--mode} standard or deep."))
    return forge.checked(request, "Mind", MAX_ROUNDS)


def cast(plan: Plan, planning: Planning) -> Plan:
    forging = forge.seated(plan)
    judging = seating.seated(forging)
    plan = forge.priced(judging._replace(seats=(*forging.seats, *judging.seats)), planning)
    return with_notes(plan, [plan.say("mind.stages")])
