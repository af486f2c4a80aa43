"""Which provider receives the material. A thread may have been started on another than config.toml's."""

from __future__ import annotations

from contextlib import suppress

from council.base import places
from council.base.errors import CouncilError
from council.base.messages import Message
from council.model.request import Request
from council.settings import codex_config
from council.settings.codex_config import BUILT_IN, OPENAI, Config, Provider

PROFILE = ".config.toml"
REMEDY = Message("Ask for native subagents, which use the thread's provider, or run the council from a terminal.")


def of_request(request: Request) -> Provider:
    if request.via != "native":
        return of_thread(request.thread_id, request.thread_model)
    with suppress(CouncilError):  # Subagents have their thread's provider, whether or not we can tell which it is.
        return of_thread(request.thread_id, request.thread_model)
    return codex_config.read().usual


def definition(usual: Provider, name: str) -> Config:
    """The file that defines a provider."""
    in_profile = usual.profile and name == usual.name
    return codex_config.read(places.codex_home() / f"{usual.profile}{PROFILE}" if in_profile else None)


def of_thread(thread_id: str, model: str = "") -> Provider:
    """Without a thread, config.toml's. Raises where a seat might go somewhere that the thread does not."""
    config = codex_config.read()
    usual = config.usual
    if not thread_id:
        return usual
    from council.backends.codex import logs

    paths = sorted(places.codex_home().glob(f"*{PROFILE}"))
    profiles = {path.name.removesuffix(PROFILE): codex_config.read(path) for path in paths}
    log = logs.find(thread_id)
    name = log.provider if log else ""
    if not name:
        others = {*config.defined, *(one.get("model_provider") for one in profiles.values())} - {usual.name, ""}
        if others or (
            usual.name == OPENAI and model not in ("", usual.model) and not codex_config.is_openai_model(model)
        ):
            raise CouncilError("This thread keeps no log, so its provider is unknown. Nothing was sent.", REMEDY)
        name = usual.name
    model = model or (logs.current(log)[0] if log else "") or (usual.model if name == usual.name else "")
    defining = [profile for profile, one in profiles.items() if name in one.defined]
    if not defining:
        return Provider(name, model)
    if len(defining) == 1 and name not in (*BUILT_IN, *config.defined):
        return Provider(name, model, defining[0])
    cause = Message(
        'This thread\'s provider, "{name}", is defined in more than one place, such as {defining}{profile}.',
        name=name,
        defining=defining[0],
        profile=PROFILE,
    )
    raise CouncilError(
        Message("{cause} Nothing was sent.", cause=cause),
        Message("Give each definition a name of its own. {remedy}", remedy=REMEDY),
    )


def check_resume(planned_in: str, thread_id: str) -> None:
    """A session keeps the provider that its estimate named, so a thread on another one cannot go on with it."""
    if thread_id in ("", planned_in):
        return
    planned, own = of_thread(planned_in).name, of_thread(thread_id).name
    if planned != own:
        cause = Message(
            'This session\'s seats use the provider "{planned}", and this thread uses "{own}". Nothing was sent.',
            planned=planned,
            own=own,
        )
        raise CouncilError(cause, "Start a new council here, or resume that one from a terminal.")
