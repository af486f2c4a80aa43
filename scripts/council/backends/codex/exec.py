"""Answers jobs through the user's Codex: one lean `codex exec` process for each attempt."""

from __future__ import annotations

import os
import random
import shutil
import tempfile
import threading
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from council.backends import Attempt, Failure
from council.backends.codex import outcome, overhead, providers, readiness, settings
from council.backends.codex.children import Children, Ended, Watch
from council.backends.seat_tools import account, scope
from council.backends.seat_tools import desk as desks
from council.base import codex, files, jsondata, resources
from council.base.errors import CouncilError, from_os, suggest
from council.base.jsondata import Json
from council.base.messages import Message, joined
from council.model.events import Observed, Usage, add_up
from council.model.plan import INHERIT, Job, Plan, Route
from council.settings import catalogue, rates

# Seconds before each further try. Codex has already retried a server's error by the time that we hear of it.
WAITS = {"rate-limit": (2, 6, 15, 40), "transient": (2, 8), "invalid": (0,), "unread": (0,)}
FREE_MODEL_WAIT = (30, 60)
FREE_MODELS_AT_ONCE = 3
# The service turned these away before any model ran, so they count for nothing against the cap.
UNBILLED = ("rate-limit", "auth", "quota", "rejected", "context", "model")
STOPPED = Message("The run was stopped before this seat answered. Resume to ask it again.")


class Host:
    """The Codex back end, as a context manager."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._browser_server = plan.request.browser_server
        self._children = Children()
        self._refused: set[str] = set()  # Settings that this Codex or its provider will not take.
        self._unserved: set[str] = set()  # Default models that the service has refused.
        self._models: list[Json] = []

    def __enter__(self) -> Host:
        codex.refuse_nesting()
        self._binary = codex.require()
        readiness.check_home()
        self._provider = providers.of_request(self._plan.request)
        self._profile = [f"--profile={self._provider.profile}"] if self._provider.profile else []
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

    def pause_before_retry(self, job: Job, failure: Failure, times: int) -> float | None:
        waits = WAITS.get(failure, ())
        if times > len(waits):
            return None
        if failure == "rate-limit" and _is_free(job):
            return random.uniform(*FREE_MODEL_WAIT)
        return waits[times - 1] * random.uniform(0.75, 1.25)

    def has_room(self, job: Job, running: Sequence[Job]) -> bool:
        return not _is_free(job) or sum(map(_is_free, running)) < FREE_MODELS_AT_ONCE

    def ask(self, job: Job, prompt: str, timeout: float) -> Attempt:
        """One attempt. A default model that the service refuses gives way to the user's own."""
        route = job.seat.route
        if not (route.may_fall_back and route.model in self._unserved):
            attempt = self._ask(job, prompt, timeout)
            if attempt.failure != "model" or not route.may_fall_back or attempt.observed.tools:
                return attempt
            self._unserved.add(route.model)
        own = job._replace(seat=job.seat._replace(route=route._replace(model=INHERIT)))
        attempt = self._ask(own, prompt, timeout)
        return attempt._replace(observed=attempt.observed._replace(refused_model=route.model))

    def _ask(self, job: Job, prompt: str, timeout: float) -> Attempt:
        """Starts again only to leave out a setting that was refused, which costs no tokens."""
        deadline = time.monotonic() + timeout
        try:
            desk = Path(tempfile.mkdtemp(dir=self._scratch))
            folder = desk / "empty"
            served, watch = self._serve(job, prompt, desk) if job.seat.reads else ({}, None)
            args = self._arguments(job, desk)
            env = {**os.environ, codex.SEAT_VARIABLE: "1", "RUST_LOG": outcome.LOG_FILTER}
            while True:
                chosen = self._settings(job, folder, prompt)
                chosen["mcp_servers"].update(served)
                command = codex.command(self._binary, [*args, *settings.flags(chosen), "-"])
                ended = self._children.run(command, folder, env, prompt, deadline - time.monotonic(), watch)
                seen = outcome.read(ended.stdout, ended.stderr, self._browser_server)
                if ended.cut_by == "watch" and not seen.completed:
                    return self._with_reading(self._close(job, prompt, desk, deadline), desks.log(desk))
                started = bool(seen.observed.thread_id)
                if seen.completed or ended.cut_by or not self._learn(seen.complaint, chosen, started):
                    attempt = self._conclude(job.seat.route, ended, seen, timeout)
                    return _billed(self._with_reading(attempt, desks.log(desk)) if served else attempt)
        except OSError as error:
            if self._children.stopped:
                return Attempt("", Observed("exec"), "stopped", STOPPED)
            return Attempt(
                "",
                Observed("exec", usage=Usage()),
                "rejected",
                Message("Codex could not be started: {error}", error=from_os(error)),
            )

    def _serve(self, job: Job, prompt: str, desk: Path) -> tuple[Json, Watch | None]:
        """The repository's server, and what ends the seat if it will not keep to its allowance."""
        limits = scope.scope_of(self._plan, job.seat, overhead.first_request(job, prompt))
        watch = Watch(desk / desks.CODEX_LOG, partial(account.must_close, desk, limits))
        return {scope.SERVER: desks.lay_out(desk, limits)}, watch if limits.allowance else None

    def _close(self, job: Job, prompt: str, desk: Path, deadline: float) -> Attempt:
        """Asks once more, with all that the seat has read and with no tools, so that it can only answer."""
        read = "\n\n".join(exchange.text for exchange in desks.exchanges(desk))
        closing = f"{prompt}\n{resources.prompt('closing')}\n\n{read}\n"
        attempt = self._ask(job._replace(seat=job.seat._replace(tools=())), closing, deadline - time.monotonic())
        before, last = account.turns(desks.codex_log(desk)), attempt.observed.usage
        usage = add_up((*before, last)) if last and any(one.total for one in before) else None
        return attempt._replace(observed=attempt.observed._replace(usage=usage))

    def _probe(self) -> None:
        """Learns the models and the user's MCP servers, both at once."""
        reader = threading.Thread(target=lambda: self._models.extend(catalogue.entries(self._binary)), daemon=True)
        reader.start()
        self._servers = self._list_servers()
        reader.join()
        if self._browser_server and self._browser_server not in self._servers:
            raise CouncilError(
                Message('Codex has no MCP server "{browser_server}".', browser_server=self._browser_server),
                joined(" ", (suggest(self._browser_server, self._servers), Message("Add one with `codex mcp add`."))),
            )
        files.write(self._scratch / "instructions.md", resources.prompt("seat"), durable=False)
        if self._models:
            bare = {"models": [settings.bare(model) for model in self._models]}
            files.write(self._scratch / "models.json", jsondata.dumps(bare, compact=True), durable=False)

    def _list_servers(self) -> list[str]:
        """Each must be switched off by name, so no seat starts without this list."""
        while True:
            chosen = self._accepted({**settings.lean(self._scratch), **self._provider_setting()})
            args = [*self._profile, "mcp", "list", "--json", *settings.flags(chosen)]
            listing = codex.query(self._binary, *args, folder=self._scratch)
            if listing.ok:
                return [
                    server["name"] for server in jsondata.parse(listing.stdout, Message("Codex's list of MCP servers"))
                ]
            complaint = outcome.fatal_error(listing.stderr)
            if not self._learn(complaint, chosen, started=False):
                raise CouncilError(
                    Message(
                        "Codex cannot list its MCP servers. {quoted}", quoted=outcome.quoted(complaint or "nothing")
                    ),
                    Message(
                        "Mend its installation or its config.toml until `codex mcp list` works. {demo}", demo=codex.DEMO
                    ),
                )

    def _provider_setting(self, named: str = "") -> Json:
        """Outside a thread, Codex's own choice stands unless a route names another."""
        if named:
            return {"model_provider": named}
        return {"model_provider": self._provider.name} if self._plan.request.thread_id else {}

    def _accepted(self, chosen: Json) -> Json:
        return {key: value for key, value in chosen.items() if key not in self._refused}

    def _learn(self, complaint: str, chosen: Json, started: bool) -> bool:
        """Notes the settings that a complaint blames, and says whether there were any."""
        refused = settings.refused(complaint, chosen, started)
        self._refused.update(refused)
        return bool(refused)

    def _settings(self, job: Job, folder: Path, prompt: str) -> Json:
        chosen = settings.for_seat(job.seat, folder, self._servers, self._browser_server)
        chosen.update(settings.without_skills(prompt), **self._provider_setting(job.seat.route.provider))
        chosen[settings.INSTRUCTIONS] = str(self._scratch / "instructions.md")
        if self._models and not {"search", "browser"}.intersection(job.seat.tools):
            chosen[settings.CATALOGUE] = str(self._scratch / "models.json")
        return self._accepted(chosen)

    def _arguments(self, job: Job, desk: Path) -> list[str]:
        """Lays out an attempt's files, and returns the arguments that do not depend on Codex's version."""
        (desk / "empty").mkdir()
        files.write(desk / "schema.json", jsondata.dumps(job.schema, compact=True), durable=False)
        args = ["exec", "--json", "--skip-git-repo-check", "--sandbox=read-only", f"--output-schema={desk}/schema.json"]
        args += self._profile
        if not self._plan.request.keep_threads:
            args.append("--ephemeral")
        if job.seat.route.model != INHERIT:
            args.append(f"--model={job.seat.route.model}")
        elif self._plan.request.thread_id and self._provider.model:
            args.append(f"--model={self._provider.model}")  # The thread's, which need not be config.toml's.
        for number, image in enumerate(job.images, 1):
            # Codex splits this argument at commas, and shows the model the path.
            args.append(f"--image={shutil.copyfile(image, desk / f'image-{number}{Path(image).suffix}')}")
        return args

    def _with_reading(self, attempt: Attempt, calls: list[desks.Logged]) -> Attempt:
        """Adds the server's log. An answer that should rest on the repository, and cannot, is a failure."""
        has_read = any(call.shows_content for call in calls)
        observed = attempt.observed._replace(reads=tuple(call.summary for call in calls))
        if calls:
            observed = observed._replace(tools=(*observed.tools, "repository"))
        tried_in_vain = bool(calls) and all(call.failed for call in calls)
        if attempt.failure or has_read or not (tried_in_vain or scope.must_read(self._plan)):
            return attempt._replace(observed=observed)
        last = f" Its last call: {calls[-1].summary.rstrip('.')}." if calls else ""
        remedy = "Check that --root holds files to read and that the model can call tools, then resume."
        return Attempt(attempt.reply, observed, "unread", f"{scope.UNREAD}{last} {remedy}")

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
            cause = Message("No answer came in {timeout:g} seconds.", timeout=timeout)
            said = outcome.quoted(seen.complaint) if seen.complaint else ""
            remedy = Message("Resume, with a longer --timeout if need be.")
            return Attempt(seen.reply, observed, "timeout", joined(" ", (cause, said, remedy)))
        return Attempt(seen.reply, observed, *outcome.diagnose(seen.complaint))


def _is_free(job: Job) -> bool:
    return rates.is_free(job.seat.route.model)


def _billed(attempt: Attempt) -> Attempt:
    if attempt.failure in UNBILLED and attempt.observed.usage is None and not attempt.observed.tools:
        return attempt._replace(observed=attempt.observed._replace(usage=Usage()))
    return attempt
