from council.reports import ordering, pages, verdicts
from tests.support.councils import MEMBERS, RISE, CouncilTest, blocker, improvement

TRIAL = "The trial ran for twelve weeks"
SEASON = (
    "A spring trial says little about winter, when dark evenings could keep older visitors away from the library.",
    "Dark winter evenings could keep older visitors away, so a trial in spring says little about the library's year.",
)
SEASON_ZH = (
    "试行只在春季进行，无法说明冬季天黑后老年读者是否还会来。",
    "冬季天黑后老年读者未必还会来，只在春季试行无法说明全年。",
)
LENGTH = (
    "Twelve weeks may only show curiosity about something new; compare the last month with the first before voting."
)


class ReadingOrder(CouncilTest):
    def read(self, script):
        self.verdict = self.judge(script)
        return ordering.findings(self.verdict)

    def test_the_blocker_that_most_seats_put_first_leads(self):
        grave, slight = blocker(claim="The rise is 20%."), blocker(TRIAL, "It was ten weeks.")
        for odd in MEMBERS:
            script = {"member": {"findings": [grave, slight]}, odd: {"findings": [slight, grave]}}
            self.assertEqual([item.quote for item in self.read(script)], [RISE, TRIAL])

    def test_an_improvement_in_two_wordings_is_shown_once_and_kept_twice(self):
        for one, other in (SEASON, SEASON_ZH):
            claims = {"ada": one, "grace": other, "turing": LENGTH}
            shown = self.read({seat: {"findings": [improvement(TRIAL, claim)]} for seat, claim in claims.items()})
            self.assertCountEqual([sorted(item.authors) for item in shown], [["ada", "grace"], ["turing"]])
            self.assertCountEqual([item.claim for item in self.verdict.findings], claims.values())
            page = pages.markdown(verdicts.page(self.session.plan, self.verdict))
            self.assertEqual(page.count(one) + page.count(other), 1)

    def test_short_remarks_and_like_remarks_on_other_passages_stay_apart(self):
        for first, second in (
            (improvement(TRIAL, "Name the source."), improvement(TRIAL, "Name the season.")),
            (
                improvement(RISE, "Readers cannot check this figure without a source: name who counted the visits."),
                improvement(
                    TRIAL, "Readers cannot check this period without a source: give both dates from the minutes."
                ),
            ),
        ):
            self.assertEqual(len(self.read({"ada": {"findings": [first]}, "grace": {"findings": [second]}})), 2)

    def test_different_remarks_that_repeat_or_rewrite_one_sentence_stay_apart(self):
        quote = "夜间开放试行十二周以来，到馆读者人数增长了四成"
        script = {
            seat: {"findings": [{**improvement(quote, f"“{quote}”{claim}"), "fix": f"改为“{lead}{quote}”。"}]}
            for seat, claim, lead in (
                ("ada", "没有交代出处，读者无从核实。", "据馆方统计，"),
                ("grace", "太像公文，读起来有些生硬。", "好消息："),
            )
        }
        self.assertEqual(len(self.read(script)), 2)
