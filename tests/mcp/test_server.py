import json
import random
import subprocess
import sys
import unittest

from council.base import jsondata
from council.base.messages import Message
from council.engine import flags
from council.mcp import definitions, wording
from council.model.request import Request
from council.settings import alters
from tests.support import CliTest
from tests.support.mcp_client import Client


class Protocol(CliTest):
    def test_malformed_requests_get_errors_and_the_server_lives_on(self):
        client, call = Client(self), {"jsonrpc": "2.0", "id": 7, "method": "tools/call"}
        cases = [
            (b"{not json", -32700),
            (b"\xff\xfe", -32700),
            (b"[" * 5000, -32700),
            (b'{"jsonrpc":"2.0","id":1,"id":2,"method":"ping"}', -32700),
            (b'"' + b"x" * jsondata.MAX_BYTES + b'"', -32600),
            (b"null", -32600),
            ([], -32600),
            ({"id": 7, "method": "ping"}, -32600),
            ({**call, "method": 3}, -32600),
            ({**call, "id": [1]}, -32600),
            ({**call, "id": True}, -32600),
            ({**call, "method": "server/discover"}, -32601),
            (call, -32602),
            ({**call, "params": []}, -32602),
            ({**call, "params": {"name": ["run"]}}, -32602),
            ({**call, "params": {"name": "finalize"}}, -32602),
            ({**call, "params": {"name": "run", "arguments": []}}, -32602),
            ({**call, "params": {"name": "run", "_meta": "x"}}, -32602),
        ]
        for line, code in cases:
            with self.subTest(line=str(line)[:60]):
                client.write(line)
                self.assertEqual(client.receive()["error"]["code"], code)
                self.assertEqual(client.request("ping")["result"], {})
        self.assertEqual(client.close(), 0)

    def test_notifications_stray_responses_and_blank_lines_get_no_reply(self):
        client = Client(self)
        for params in (None, [], {"requestId": {}}, {"requestId": 99}):
            client.write({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params})
        for line in ({"jsonrpc": "2.0", "method": "unknown"}, {"jsonrpc": "2.0", "id": 5, "result": {}}, b"\r"):
            client.write(line)
        self.assertEqual(client.request("ping")["result"], {})

    def test_arguments_of_any_shape_get_a_result_and_no_internal_error(self):
        client, chance = Client(self, self.work), random.Random(3)
        values = ["", "x", "\0", "\ud800", "x" * 5000, "~nobody", -1, 2.5, True, None, [], ["\0"], [1], {}, {"id": []}]
        for _ in range(400):
            tool = chance.choice(list(definitions.every().values()))
            keys = list(tool["inputSchema"]["properties"])
            arguments = {chance.choice(keys): chance.choice(values) for _ in range(chance.randrange(3))}
            if tool["name"] == "estimate":
                arguments = {"topic": "A plan", **arguments}
            client.begin(tool["name"], **arguments)
            self.assertIn("result", client.receive(), (tool["name"], str(arguments)[:200]))

    def test_a_call_is_answered_even_if_the_input_ends_right_after_it(self):
        params = {"name": "estimate", "arguments": {"topic": "要不要换工作？😀"}}
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}, ensure_ascii=False)
        reply = json.loads(self.cli("mcp", stdin=line, env={"LC_ALL": "C"}).stdout)
        self.assertEqual(json.loads(reply["result"]["content"][0]["text"])["accept"]["request"], params["arguments"])

    def test_what_a_thread_sees_of_the_instructions_names_the_triggers_and_the_first_call(self):
        seen = Client(self).greeting["instructions"].split("\n")[0][:247]
        for word in (
            "Council",
            "Forge",
            "Mind",
            "使用",
            "评议会",
            "mcp__council__convene",
            "yield_time_ms",
            "budget",
        ):
            self.assertIn(word, seen)

    def test_only_tools_that_spend_or_change_settings_make_codex_ask(self):
        hints = {tool["name"]: tool["annotations"] for tool in Client(self).request("tools/list")["result"]["tools"]}
        asking = [name for name, hint in hints.items() if hint.get("destructiveHint") or hint["openWorldHint"]]
        self.assertEqual(asking, ["run", "waive", "models", "alters"])
        self.assertEqual([name for name in hints if hints[name]["readOnlyHint"]], ["estimate", "status", "report"])

    def test_starting_and_listing_imports_none_of_the_engine(self):
        lines = "".join(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method}) + "\n" for method in ("initialize", "tools/list")
        )
        command = [sys.executable, "-X", "importtime", *self.command("mcp")[1:]]
        log = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", env=self.env).stderr
        loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        self.assertIn("council.base.mcp_server", loaded)
        self.assertFalse(loaded & {"council.engine.runner", "council.engine.planner", "subprocess", "hashlib"})


class Definitions(unittest.TestCase):
    def test_estimate_takes_every_field_of_a_request_but_the_places_and_the_caller(self):
        offered = set(definitions.every()["estimate"]["inputSchema"]["properties"])
        withheld = {"root", "confined", "config_root", "session_root", "via", "thread_id", "continues", "switched_off"}
        withheld |= {"thread_model", "thread_effort", "forbidden", "one_call"}
        self.assertEqual(set(Request._fields) - offered, withheld)

    def test_alters_takes_every_field_of_an_alter(self):
        self.assertLessEqual(set(alters.LIMITS), set(definitions.every()["alters"]["inputSchema"]["properties"]))


class Wording(unittest.TestCase):
    def test_pages_join_up_and_fit_however_much_their_text_must_be_escaped(self):
        chance = random.Random(5)
        for alphabet in ("ab \n", '"\\', "中😀\u2028", "\x01", "x"):
            text = "".join(chance.choices(alphabet, k=60_000))
            pages = wording.paged(text)
            self.assertEqual("".join(pages), text)
            self.assertLess(max(map(wording.weight, pages)), wording.PAGE_BYTES + 10)

    def test_messages_name_arguments_and_not_flags(self):
        cases = [
            (Message("Raise it with {--max-tokens}."), "Raise it with `max_tokens`."),
            (Message("用 {--constraint} 提高"), "用 `constraints` 提高"),
            (Message("No {what} {name}.", what=flags.named("mode"), name="{--url} --url"), "No `mode` {--url} --url."),
            ("There is no file --mode.", "There is no file --mode."),
        ]
        for message, expected in cases:
            self.assertEqual(wording.for_thread(message), expected)
        self.assertEqual(cases[0][0], "Raise it with --max-tokens.")
