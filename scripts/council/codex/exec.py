"""Answers jobs through the user's Codex: one lean `codex exec` process for each attempt."""

from __future__ import annotations

import os
import shutil
import tempfile
import threading
import time
from pathlib import Path

from council import jsondata, resources
from council.codex import binary, catalogue, outcome, settings
from council.codex.children import Children, Ended
from council.codex.outcome import Attempt
from council.errors import CouncilError, from_os, suggest
from council.events import Observed
from council.jsondata import Json
from council.plan import INHERIT, Job, Route
from council.store import files, places

__all__ = ["Attempt", "Host"]

STOPPED = "The run was stopped before this seat answered. Resume to ask it again."


class Host:
    """A context manager. `ask` and `stop` may be called from any thread."""

    def __init__(self, workspace: Path, browser_server: str = "", keep_threads: bool = False) -> None:
        self._workspace = workspace.resolve()
        self._browser_server = browser_server
        self._keep_threads = keep_threads
        self._children = Children()
        self._refused: set[str] = set()  # Settings that this Codex or its provider will not take.
        self._models: list[Json] = []

    def __enter__(self) -> Host:
        binary.refuse_nesting()
        self._binary = binary.require()
        _check_home()
        self._scratch = Path(tempfile.mkdtemp(prefix="codex-council-")).resolve()
        try:
            self._children.guard(self._scratch)
            self._probe()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self._children.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def stop(self) -> None:
        """Ends every seat. From now on `ask` returns the failure "stopped"."""
        self._children.stop()

    def ask(self, job: Job, prompt: str, timeout: float) -> Attempt:
        """One attempt. It starts again only to leave out a setting that was refused, which costs no tokens."""
        deadline = time.monotonic() + timeout
        try:
            desk = Path(tempfile.mkdtemp(dir=self._scratch))
            folder = self._workspace if "shell" in job.holder.tools else desk / "empty"
            args = self._arguments(job, desk)
            env = {**os.environ, binary.SEAT_VARIABLE: "1", "RUST_LOG": outcome.LOG_FILTER}
            while True:
                chosen = self._settings(job, folder, prompt)
                command = binary.command(self._binary, [*args, *settings.flags(chosen), "-"])
                ended = self._children.run(command, folder, env, prompt, deadline - time.monotonic())
                seen = outcome.read(ended.stdout, ended.stderr, self._browser_server)
                started = bool(seen.observed.thread_id)
                if seen.completed or ended.cut_by or not self._learn(seen.complaint, chosen, started):
                    return self._conclude(job.holder.route, ended, seen, timeout)
        except OSError as error:
            if self._children.stopped:
                return Attempt("", Observed("exec"), "stopped", STOPPED)
            return Attempt("", Observed("exec"), "rejected", f"Codex could not be started: {from_os(error)}")

    def _probe(self) -> None:
        """Learns the models and the user's MCP servers, both at once."""
        reader = threading.Thread(target=lambda: self._models.extend(catalogue.entries(self._binary)), daemon=True)
        reader.start()
        self._servers = self._list_servers()
        reader.join()
        if self._browser_server and self._browser_server not in self._servers:
            raise CouncilError(
                f'Codex has no MCP server "{self._browser_server}".',
                f"{suggest(self._browser_server, self._servers)} Add one with `codex mcp add`.".strip(),
            )
        files.write(self._scratch / "instructions.md", resources.prompt("seat"), durable=False)
        if self._models:
            bare = {"models": [{**model, **catalogue.WITHOUT_TOOLS} for model in self._models]}
            files.write(self._scratch / "models.json", jsondata.dumps(bare, compact=True), durable=False)

    def _list_servers(self) -> list[str]:
        """Each must be switched off by name, so no seat starts without this list."""
        while True:
            chosen = self._accepted(settings.lean(self._scratch))
            listing = binary.query(self._binary, "mcp", "list", "--json", *settings.flags(chosen), folder=self._scratch)
            if listing.ok:
                return [server["name"] for server in jsondata.parse(listing.stdout, "Codex's list of MCP servers")]
            complaint = outcome.fatal_error(listing.stderr)
            if not self._learn(complaint, chosen, started=False):
                raise CouncilError(
                    f"Codex cannot list its MCP servers. {outcome.quoted(complaint or 'nothing')}",
                    f"Mend its installation or its config.toml until `codex mcp list` works. {binary.DEMO}",
                )

    def _accepted(self, chosen: Json) -> Json:
        return {key: value for key, value in chosen.items() if key not in self._refused}

    def _learn(self, complaint: str, chosen: Json, started: bool) -> bool:
        """Notes the settings that a complaint blames, and says whether there were any."""
        refused = settings.refused(complaint, chosen, started)
        self._refused.update(refused)
        return bool(refused)

    def _settings(self, job: Job, folder: Path, prompt: str) -> Json:
        chosen = settings.for_seat(job.holder, folder, self._servers, self._browser_server)
        chosen.update(settings.without_skills(prompt))
        chosen[settings.INSTRUCTIONS] = str(self._scratch / "instructions.md")
        if self._models and not job.holder.tools:
            chosen[settings.CATALOGUE] = str(self._scratch / "models.json")
        return self._accepted(chosen)

    def _arguments(self, job: Job, desk: Path) -> list[str]:
        """Lays out an attempt's files, and returns the arguments that do not depend on Codex's version."""
        (desk / "empty").mkdir()
        files.write(desk / "schema.json", jsondata.dumps(job.schema, compact=True), durable=False)
        args = ["exec", "--json", "--skip-git-repo-check", "--sandbox=read-only", f"--output-schema={desk}/schema.json"]
        if "shell" in job.holder.tools:
            args.append("--ignore-rules")  # A rule that allows a command runs it outside the sandbox.
        if not self._keep_threads:
            args.append("--ephemeral")
        if job.holder.route.model != INHERIT:
            args.append(f"--model={job.holder.route.model}")
        for number, image in enumerate(job.images, 1):
            # Codex splits this argument at commas, and shows the model the path.
            args.append(f"--image={shutil.copyfile(image, desk / f'image-{number}{Path(image).suffix}')}")
        return args

    def _conclude(self, route: Route, ended: Ended, seen: outcome.Transcript, timeout: float) -> Attempt:
        observed = seen.observed
        if observed.thread_id:
            asked = route.spawn_override
            model: str = observed.model or asked.get("model", "")
            effort = asked.get("reasoning_effort") or observed.reasoning_effort
            sent = catalogue.effort_sent(self._models, asked.get("model") or model, effort)
            observed = observed._replace(model=model, reasoning_effort=sent)
        if seen.completed:
            return Attempt(seen.reply, observed)
        if ended.cut_by == "stopped":
            return Attempt(seen.reply, observed, "stopped", STOPPED)
        if ended.cut_by == "timeout":
            cause = f"No answer came in {timeout:g} seconds. {outcome.quoted(seen.complaint) if seen.complaint else ''}"
            return Attempt(
                seen.reply, observed, "timeout", f"{cause.strip()} Resume, with a longer --timeout if need be."
            )
        return Attempt(seen.reply, observed, *outcome.diagnose(seen.complaint))


def _check_home() -> None:
    """Codex needs to write to its home. Only a write tells whether a thread's sandbox forbids that."""
    home = places.codex_home()
    try:
        files.make_folder(home)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        if os.environ.get("CODEX_THREAD_ID"):
            raise CouncilError(
                "This thread's sandbox does not let the seats start.",
                'Run the same command again with sandbox_permissions "require_escalated", and ask the user to '
                f"approve starting `codex exec`, which writes to {home} and calls the model.",
            ) from None
        raise CouncilError(
            f"Codex cannot write to {home}: {error.strerror}.", "Check its permissions, or set CODEX_HOME."
        ) from None
