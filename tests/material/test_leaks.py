"""No secret reaches a prompt, a stored answer, a report or an error. All of them are made up."""

import json

from council import protocols
from tests import support
from tests.support import fill
from tests.support.samples import SECRETS_FOLDER
from tests.support.workflows import BROKEN, finding, patch

SECRET = "Tr4mp0line!9"
TOLD = f"The database password is {SECRET}, as the notes say."
MASKED = TOLD.replace(SECRET, "[masked]")


class Leaks(support.CliTest):
    def stored(self, session, *but):
        paths = [path for path in session.rglob("*") if path.is_file()]
        return "\n".join(path.read_text(encoding="utf-8") for path in paths if path.parent.name not in but)

    def prompt(self, *args):
        session = self.init(*args, "--mode", "fast")
        job = self.json("next", "--session", session)["jobs"][0]
        return (session / job["prompt_file"]).read_text(encoding="utf-8"), session

    def test_made_up_secrets_are_in_no_prompt_and_no_file(self):
        notes = (SECRETS_FOLDER / "made-up-secrets.txt").read_text(encoding="utf-8")
        prompt, session = self.prompt(self.write("notes.txt", f"{notes}Wi-Fi password:\n  Orchid2291\n"))
        self.assertIn("| Password | [masked] |\nWi-Fi password:\n  [masked]", prompt)
        self.assertNotRegex(self.stored(session), "Tr4mp0line|[Ff]ake[01]|0fa4e|Rain2026|Orchid")

    def test_ordinary_text_and_numbers_reach_the_seats_as_written(self):
        notes = (SECRETS_FOLDER / "no-secrets.txt").read_text(encoding="utf-8") + "low_pass = 2000"
        self.assertIn(notes, self.prompt(self.write("notes.txt", notes))[0])

    def test_a_password_in_an_encoded_mail_is_masked_whether_or_not_the_mail_is_decoded(self):
        mail = (SECRETS_FOLDER / "offer.eml").read_text(encoding="utf-8")
        for name in ("offer.eml", "pasted.txt"):
            prompt, session = self.prompt(self.write(name, mail))
            self.assertIn("[masked]", prompt)
            self.assertNotRegex(self.stored(session), "Tr4mp0line|RyNG1wMGxpbmU5")

    def test_an_answer_is_masked_in_every_report_and_its_quote_is_still_found(self):
        session = self.init(self.write("db.py", "password = read_password(path)\n"), "--mode", "fast")
        found = finding("password = read_password(path)", claim=TOLD)
        self.play(session, lambda job, schema: fill(schema, findings=[found]))
        result = self.json("finalize", "--session", session)
        self.assertIn('"grounded": true', json.dumps(result))
        for name in ("md", "html", "sarif"):
            report = self.cli("report", "--session", session, "--format", name).stdout
            self.assertIn("The database password is [masked]", report.replace("\\", ""))
        self.assertNotIn(SECRET, self.stored(session))

    def test_a_receipt_is_masked_from_flags_and_from_a_file(self):
        session = self.init(self.write("calc.py", BROKEN), "--workflow", "code-review")
        self.play(session)
        point = {"claim": TOLD, "disposition": "rejected", "reason": TOLD}
        receipt = {"source": TOLD, "verdict": TOLD, "findings": [point], "goal_delta": TOLD}
        for flags in (("--file", "-"), ("--source", TOLD, "--verdict", TOLD, "--finding", TOLD)):
            for form in ((), ("--json",)):
                said = self.cli("receipt", "add", "--session", session, *flags, *form, stdin=json.dumps(receipt)).stdout
                self.assertIn(MASKED, said)
                self.assertNotIn(SECRET, said)
        result = self.json("finalize", "--session", session)
        self.assertEqual([one["source"] for one in result["envelope"]["external_review_receipts"]], [MASKED] * 2)
        self.assertNotIn(SECRET, json.dumps(result) + self.stored(session))

    def test_a_waiver_is_masked(self):
        session = self.init(self.write("calc.py", BROKEN), "--workflow", "code-review")
        found = [finding("a - b")]
        self.play(session, lambda job, schema: "findings" in schema["properties"] and fill(schema, findings=found))
        said = self.json("waive", "--session", session, "--finding", "A1", "--reason", TOLD)
        self.assertEqual(said["waiver"]["reason"], MASKED)
        self.assertNotIn(SECRET, json.dumps(said) + self.stored(session))

    def test_what_a_person_writes_in_a_form_goes_no_further_unmasked(self):
        session = self.init(self.write("note.md", "A note."))
        forms = [*session.glob("members/*.md"), *session.glob("reviews/*.md"), session / "final.md"]
        for form in forms:
            form.write_text(f"## Recommendation\n{TOLD}\n\n## Blocking Issues\n- {TOLD}\n", encoding="utf-8")
        self.assertEqual(self.json("finalize", "--session", session)["status"], "completed")
        for name in ("md", "json", "html", "sarif"):
            report = self.cli("report", "--session", session, "--format", name).stdout
            self.assertIn(MASKED, report.replace("\\", ""))
            self.assertNotIn(SECRET, report)
        for form in forms:  # These are the person's own files, and are never rewritten.
            form.unlink()
        self.assertNotIn(SECRET, self.stored(session))

    def test_an_error_does_not_repeat_a_secret(self):
        done = self.cli("estimate", f"password={SECRET}", "--json", code=2)
        self.assertIn("password=[masked]", done.stderr)
        self.assertNotIn(SECRET, done.stdout + done.stderr)

    def test_a_paid_reply_that_was_refused_is_kept_masked(self):
        from council.backends import Attempt
        from council.engine import runner, sessions
        from council.model.events import Observed

        self.use_env()
        session = self.init(self.write("note.md", "A note."), "--mode", "fast")
        stored = runner.take(sessions.load(session, protocols), "chairman", "chairman", Attempt(TOLD, Observed("exec")))
        self.assertEqual(stored.failure, "invalid")
        self.assertIn(MASKED, self.stored(session))

    def test_a_patch_beside_a_secret_applies_and_shows_no_secret(self):
        self.git("init")
        self.write("calc.py", f'PASSWORD = "{SECRET}"\n{BROKEN}')
        session = self.init("calc.py", "--workflow", "safe-fix-loop")
        answers = {"fixer-1": patch(f'a + b  # password = "{SECRET}"')}

        def answer(job, schema):
            return answers.get(job["seat"])

        with self.assertRaisesRegex(AssertionError, r"edits\[0\].new holds a password"):
            self.play(session, answer)
        answers["fixer-1"] = patch("add_with(password=password, token=get_token())")
        self.play(session, answer)
        report = self.cli("report", "--session", session, code=None).stdout
        self.cli("finalize", "--session", session, code=None)
        self.assertIn('PASSWORD = "[masked]"', report)
        self.assertNotIn(SECRET, report + self.stored(session, "events", "patches"))
        self.git("apply", str(session / "patches" / "fixer-1.patch"))
        self.assertIn("password=password, token=get_token()", (self.work / "calc.py").read_text(encoding="utf-8"))
