"""The roles of every protocol, from data/roles/*.json."""

from functools import cache

from council.base import resources
from council.base.errors import unknown
from council.base.jsondata import Json
from council.base.messages import Message
from council.base.records import NamedTuple
from council.model.plan import Plan
from council.model.terms import SeatKind


class Role(NamedTuple):
    id: str
    kind: SeatKind
    name: str  # The persona; empty for a role that is only a title.
    model: str
    reasoning_effort: str
    aliases: list[str]  # Other spellings of the persona, Chinese ones included.
    briefs: Json  # Domain, or "any": {"title": {"en", "zh"}, "checks": [...]}.
    takes_alter: bool = True  # False for a seat that must catch what tuned seats let through.

    def brief(self, domain: str) -> Json:
        return dict(self.briefs.get(domain) or self.briefs["any"])

    def title(self, domain: str, language: str = "en") -> str:
        return str(self.brief(domain)["title"][language])

    def label(self, domain: str, language: str) -> str:
        """What a report calls the role."""
        return self.name or self.title(domain, language)


@cache
def every() -> dict[str, Role]:
    return {
        key: Role(id=key, **{"name": "", "aliases": [], **entry})
        for group in resources.tables("roles")
        for key, entry in resources.table(f"roles/{group}").items()
    }


def label(plan: Plan, role: str) -> str:
    return every()[role].label(plan.request.domain, plan.language)


def find(name: str) -> Role:
    """The role that a user means by an id, a persona or an alias, in any letter case."""
    if (wanted := _fold(name)) and wanted in _by_name():
        return _by_name()[wanted]
    raise unknown(Message("role"), name, every())


@cache
def _by_name() -> dict[str, Role]:
    """Where two roles share a name, the first has it."""
    return {_fold(name): role for role in reversed(every().values()) for name in (role.id, role.name, *role.aliases)}


def _fold(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
