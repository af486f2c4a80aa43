"""`usage` and `current-model`, on logs that the tests write."""

import json
import random

from council.backends.codex import logs, turns
from council.team import spending
from tests import support
from tests.support import rollouts
from tests.support.rollouts import context, count, event, line, meta


class Usage(support.CliTest):
    def setUp(self):
        super().setUp()
        self.use_env()

    def log(self, thread_id, *lines, **fields):
        return rollouts.write(self.home, thread_id, *lines, **fields)

    def tokens(self, **scope):
        return spending.total(spending.gather(**scope).shares)["total_tokens"]

    def test_a_fork_that_replays_its_parent_adds_only_its_own(self):
        self.log("parent", context(), count(100, 100))
        replay = (context(), count(100, 100), count(50, 150))
        for lines, fields in ((replay, {"forked_from_id": "parent"}), ((meta("parent"), *replay), {})):
            self.log("fork", *lines, **fields)
            self.assertEqual((self.tokens(), self.tokens(task_id="fork")), (150, 50))

    def test_a_replay_does_not_bring_old_use_into_this_week(self):
        self.log("parent", context(), count(100, 100, days_ago=30))
        self.log("fork", context(), count(100, 100), count(50, 150), forked_from_id="parent")
        self.assertEqual((self.tokens(days=7), self.tokens(days=31), self.tokens(days=10**14)), (50, 150, 150))

    def test_lines_before_a_forks_own_first_line_are_skipped_without_its_parent(self):
        numbered = [
            json.dumps({**json.loads(one), "ordinal": n}) for n, one in enumerate([count(9, 9), count(5, 14)], 1)
        ]
        self.log("fork", *numbered, forked_from_id="gone", subagent_history_start_ordinal=2)
        self.assertEqual(self.tokens(), 5)

    def test_repeated_counts_and_archived_copies_count_once_but_equal_requests_each_count(self):
        self.log("one", context(), count(10, 10), folder="archived_sessions")
        self.log("one", context(), count(10, 10), count(10, 10), event("token_count", info=None), count(10, 20))
        self.log("two", context(), count(10, 10), parent_thread_id="one")
        self.assertEqual((self.tokens(), spending.gather().damaged_lines), (30, 0))

    def test_a_count_with_only_totals_gives_the_difference(self):
        self.log("one", *(event("token_count", info={"total_token_usage": {"input_tokens": n}}) for n in (10, 25)))
        self.assertEqual(self.tokens(), 25)

    def test_each_request_goes_to_the_model_of_its_turn_and_an_unknown_model_has_no_price(self):
        self.log("one", context("gpt-5.6-terra", "low"), count(10**6, 10**6), context("new"), count(5, 10**6 + 5))
        found = self.json("usage")
        rows = [(row["model"], row["reasoning_effort"], row["credits"], row["rate_date"]) for row in found["models"]]
        self.assertEqual(rows, [("gpt-5.6-terra", "low", 50, "2026-09-24"), ("new", "high", None, None)])
        self.assertEqual((found["totals"]["credits"], found["totals"]["priced_credits"]), (None, 50))
        self.assertIn("1,000,005 tokens, 50.00 credits for the models with a rate", self.cli("usage").stdout)

    def test_a_task_takes_in_its_descendants_and_no_other_thread(self):
        self.log("root-1", count(1, 1))
        self.log("child", count(2, 2), parent_thread_id="root-1", agent_role="Explorer")
        self.log("grandchild", count(4, 4), source={"subagent": {"thread_spawn": {"parent_thread_id": "child"}}})
        self.log("root-2", count(8, 8))
        found = self.json("usage", "--task-id", "current", "--by-session", env={"CODEX_THREAD_ID": "root-1"})
        self.assertEqual([row["agent"] for row in found["sessions"]], ["subagent", "Explorer", "main"])
        self.assertIn("fits 2 threads", self.refused("usage", "--task-id", "root"))
        self.assertIn("no log", self.refused("usage", "--task-id", "other"))
        self.assertIn("CODEX_THREAD_ID", self.refused("usage", "--task-id", "current"))

    def test_damaged_lines_are_counted_and_skipped(self):
        odd = event("token_count", info={"last_token_usage": {"input_tokens": "many", "output_tokens": -4}})
        cut = rollouts.asked("Cut short")[:-9]
        damaged = ("{", "[]", "null", "[" * 5000, '{"type":"turn_context","payload":7}', odd, cut, count(9, 99)[:-5])
        path = self.log("one", context(), *damaged, "", count(10, 10))
        path.write_bytes(path.read_bytes() + b"\xff\xfe\x00\n")
        path.with_name("rollout-old.jsonl.zst").write_bytes(b"")
        (self.state / "sessions" / "broken" / "events").mkdir(parents=True)
        found = self.json("usage", "--all")
        self.assertEqual((found["totals"]["total_tokens"], found["damaged_lines"], len(found["unread"])), (10, 9, 2))

    def test_the_spelling_of_a_log_does_not_matter(self):
        image = line("response_item", {"type": "message", "content": "x" * 2 * logs.LONGEST_LINE})
        path = self.log("one", context(), image, count(10, 10))
        plain = path.read_bytes()
        small = [json.loads(one) for one in plain.splitlines() if len(one) < 1000]
        reordered = "\n".join(json.dumps(one, sort_keys=True) for one in small).encode()
        for content in (plain, b"\xef\xbb\xbf" + plain, plain.replace(b"\n", b"\r\n\r\n"), plain.strip(), reordered):
            path.write_bytes(content)
            found = spending.gather()
            self.assertEqual(
                ([share[:3] for share in found.shares], found.damaged_lines), ([("one", "main", "gpt-5.6-sol")], 0)
            )

    def test_no_value_in_any_place_breaks_the_reader(self):
        chance = random.Random(8)

        def spoil(value):
            if chance.random() < 0.12:
                return chance.choice([None, True, -1, 1e400, 10**30, "", "\ud800", [], [[]], {}, {"type": []}])
            return {key: spoil(one) for key, one in value.items()} if isinstance(value, dict) else value

        lines = [meta("one", forked_from_id="one"), context(), rollouts.asked("Go"), rollouts.ran("ls"), count(5, 5)]
        lines += [rollouts.item("McpToolCall", server="browser", tool="open"), rollouts.answered("Done")]
        path = self.log("one")
        for _ in range(300):
            path.write_text("\n".join(json.dumps(spoil(json.loads(one))) for one in lines))
            self.assertIn(self.tokens(), (0, 5))
            self.assertTrue(all(turns.read(log) for log in logs.index().values()))

    def test_with_no_logs_it_says_zero_and_writes_nothing(self):
        self.assertIn("0 tokens", self.cli("usage", "--by-agent").stdout)
        self.assertFalse(self.home.exists())

    def test_current_model_is_the_last_turns_and_is_never_guessed(self):
        self.log("one", context("gpt-5.5", "low"), context("gpt-6-sol", "high"), "{")
        self.log("new")
        self.assertEqual(self.cli("current-model", env={"CODEX_THREAD_ID": "one"}).stdout, "gpt-6-sol high\n")
        self.assertIn("CODEX_THREAD_ID", self.refused("current-model"))
        self.assertIn("no log", self.refused("current-model", "--task-id", "ne", code=1))
        self.assertIn("no model", self.refused("current-model", "--task-id", "new", code=1))
