"""Finished councils whose findings have replacements."""

from tests.support.councils import CouncilTest

DRAFT = """\
# The late hours

Visits rose by 40% when Northgate tried it, from 500 to 600 a week.

We recieve many letters, and the the board reads them all.

Our cat stay in the reading room until it closes.
"""
CORRECTED = DRAFT.replace("40%", "20%").replace("recieve", "receive").replace("the the", "the").replace("cat", "cats")


def correction(quote, replacement, severity="correction", claim="", **more):
    claim = claim or f"Wrong: {quote}"
    return {"quote": quote, "claim": claim, "fix": "Mend it.", "replacement": replacement, "severity": severity, **more}


SLIPS = [
    correction("rose by 40%", "rose by 20%", "blocker"),
    correction("We recieve many", "We receive many"),
    correction("the the board", "the board"),
    correction("Our cat", "Our cats"),
]


class CorrectingTest(CouncilTest):
    def review(self, findings=SLIPS, script=(), **request):
        """Ada raises the findings. `self.ids` has their ids, in order."""
        verdict = self.judge({"ada": {"findings": findings}, **dict(script)}, **{"text": DRAFT, **request})
        self.ids = sorted((one.id for one in verdict.findings if "ada" in one.authors), key=lambda id: int(id[1:]))
        return verdict

    def apply(self, *args, **options):
        return self.json("apply", "--session", self.session.path, *args, **options)

    def read(self, name="draft.md"):
        return (self.work / name).read_bytes().decode()
