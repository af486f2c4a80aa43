from unittest import mock

from council.model.plan import Source
from council.protocols import council
from council.protocols.council import assignments, dockets
from tests.support.councils import RISE, CouncilTest, blocker

COST = "Opening late costs nothing"


def with_a_second_job_for_ada(plan, *kinds):
    given = assignments.assigned(plan, *kinds)
    if "member" in kinds:
        given.append(assignments.Assignment("ada-2", plan.seat("ada"), (Source("draft.md", COST),)))
    return given


class SeveralJobs(CouncilTest):
    def test_a_member_is_one_candidate_with_the_findings_of_all_its_jobs(self):
        script = {"ada": {"findings": [blocker()]}, "ada-2": {"findings": [blocker(COST, "Heating costs money.")]}}
        divided = {"assigned": with_a_second_job_for_ada}
        with mock.patch.multiple(council, **divided), mock.patch.multiple(dockets, **divided):
            session = self.answer(self.start(), script, until="chairman")
            docket = dockets.build(session.plan, session.events)
        label = assignments.labels(session.plan)["ada"]
        self.assertEqual(len(docket.candidates), 6)
        self.assertEqual(
            [(item.id, item.authors, item.line, len(item.checks)) for item in docket.findings],
            [(f"{label}1", ("ada",), 3, 2), (f"{label}2", ("ada",), 6, 2)],
        )
        self.assertIn(COST, self.jobs["ada-2"].prompt())
        self.assertNotIn(RISE, self.jobs["ada-2"].prompt())
