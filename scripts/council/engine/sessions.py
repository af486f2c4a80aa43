"""A session's folder: plan.json and events/ are the truth, and every other file is a view of them."""

from __future__ import annotations

import binascii
import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from council.base import files, jsondata, places
from council.base.errors import CouncilError
from council.base.jsondata import Json, Record
from council.base.messages import Message
from council.engine.protocol import Earlier, Protocol, Registry, Wanted
from council.material import secrets
from council.model.events import Answered, Event, Events, Stored, from_stored, to_stored
from council.model.plan import FORMAT, Job, Plan, Step
from council.model.request import Request


class Session:
    def __init__(self, path: Path, plan: Plan, protocols: Registry) -> None:
        self.path = path
        self._protocols = protocols
        self._step: tuple[Plan, Events, Step] | None = None
        images = tuple(str(path / name) for name in plan.material.images)
        # `plan` is widened once a reduced panel reports a risk.
        self.plan = self.planned = plan._replace(material=plan.material._replace(images=images))
        self.events = Events()
        self.reload()

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def protocol(self) -> Protocol:
        return self._protocols.named(self.plan.protocol)

    @property
    def driver_lock(self) -> Path:
        return self.path / ".driver.lock"

    @property
    def cancel_flag(self) -> Path:
        """Creating this file asks the driver to stop, whichever process it is in."""
        return self.path / ".cancel"

    @property
    def running(self) -> bool:
        """Read from the lock, so that no crash can leave it true."""
        return files.is_locked(self.driver_lock)

    def step(self) -> Step:
        """What the protocol wants next. That builds each prompt, so it is asked once for each state."""
        plan, events, known = self.plan, self.events, self._step
        if not (known and known[0] is plan and known[1] is events):
            known = self._step = plan, events, self.protocol.step(plan, events)
        return known[2]

    def waiting(self) -> tuple[Job, ...]:
        return self.step().jobs

    def reload(self) -> None:
        """Takes in what other processes have added."""
        folder = self.path / "events"
        names = sorted(name for name in os.listdir(folder) if name[0].isdigit()) if folder.is_dir() else []
        for number, name in enumerate(names, 1):
            if name != _event_name(number):
                hint = "Restore it from a backup, or start a new session."
                raise CouncilError(Message("{path} is missing.", path=folder / _event_name(number)), hint)
        if added := [from_stored(_read(Stored, folder / name)) for name in names[len(self.events.log) :]]:
            self._take(added)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One writer at a time, who sees all that came before."""
        with places.writing(self.path), files.lock(self.path / ".write.lock"):
            self.reload()
            yield

    def add(self, event: Event) -> None:
        """Only while `changing`. Everything that is stored passes here, so this is where secrets are masked."""
        stored = to_stored(event)
        stored = stored._replace(data=self.masked(stored.data), at=files.now())
        _write(self.path / "events" / _event_name(len(self.events.log) + 1), stored)
        self._take([from_stored(stored)])

    def _take(self, added: Sequence[Event]) -> None:
        self.events = Events([*self.events.log, *added])
        if self.planned.on_risk and (risks := _risks(self.events)):
            self.plan = self.planned.widened(risks)

    def masked(self, data: Json) -> Json:
        """A `patch` is our own copy of lines of the user's file. It must still apply, so it is masked where shown."""
        sent = [source.text for source in self.plan.material.sources]
        return {key: value if key == "patch" else secrets.mask_json(value, sent) for key, value in data.items()}

    def read(self, name: str) -> str:
        """A file's text; empty if it is not there."""
        return files.read_text(self.path / name) if (self.path / name).is_file() else ""

    def show(self, name: str, text: str) -> None:
        """Writes a view, if it has changed."""
        with suppress(OSError):
            if (self.path / name).read_bytes() == text.encode("utf-8", "replace"):
                return
        files.write(self.path / name, text, durable=False)


def _risks(events: Events) -> tuple[str, ...]:
    reported = (answer.data.get("risk", "none") for answer in events.of(Answered))
    return tuple(risk for risk in dict.fromkeys(reported) if risk != "none")


def create(plan: Plan, protocols: Registry, furnish: Callable[[Session], None]) -> Session:
    """A session appears whole, with what `furnish` adds to it, or not at all."""
    root, moment = places.session_root(plan.request.session_root), time.time()
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(moment))
    name = f"{stamp}-{int(moment % 1 * 1000):03}{os.urandom(3).hex()}"
    draft = root / f".{name}" / name
    with places.writing(root):
        try:
            images = {f"images/{n}{Path(image).suffix}": image for n, image in enumerate(plan.material.images, 1)}
            for copy, original in images.items():
                files.write(draft / copy, Path(original).read_bytes())
            plan = plan._replace(material=plan.material._replace(images=tuple(images)))
            _write(draft / "plan.json", plan)
            furnish(Session(draft, plan, protocols))
            draft.rename(root / name)
            draft.parent.rmdir()
        except BaseException:
            import shutil

            shutil.rmtree(draft.parent, ignore_errors=True)
            raise
    return Session(root / name, plan, protocols)


def every(root: str = "") -> list[Path]:
    """All session folders, ours and the upstream's, oldest first."""
    folder = places.session_root(root)
    if not folder.is_dir():
        return []
    names = [entry.name for entry in os.scandir(folder) if entry.is_dir() and not entry.name.startswith(".")]
    return [folder / name for name in sorted(names, key=lambda name: ("".join(filter(str.isdigit, name))[:17], name))]


def is_session(path: Path) -> bool:
    return os.path.isfile(path / "plan.json") or os.path.isfile(path / "session.json")


def find(name: str, root: str = "", workspace: str = ".") -> Path:
    """The folder that a path, an id or a unique prefix names. `last` is the latest in the workspace."""
    if name.lower() == "last":
        return last(workspace, root)
    given = Path(os.path.abspath(os.path.expanduser(name)))
    if name and is_session(given):
        return given
    known = every(root)
    matches = [path for path in known if path.name == name]
    matches = matches or [path for path in known if name and path.name.startswith(name)]
    if len(matches) > 1:
        raise CouncilError(
            Message('"{name}" fits {count} sessions.', name=name, count=len(matches)),
            "Give more of the id; `dashboard` lists them.",
        )
    if not matches:
        hint = "`dashboard` lists the sessions, and `run` or `init` starts one."
        raise CouncilError(
            Message(
                'There is no session "{name}" in {session_root}.', name=name, session_root=places.session_root(root)
            ),
            hint,
        )
    return matches[0]


def language_of(name: str, root: str = "", workspace: str = ".") -> str:
    """For wording an error, so it raises none: empty if the name is no session's."""
    try:
        return str(files.read_json(find(name, root, workspace) / "plan.json")["request"]["language"]) if name else ""
    except (CouncilError, OSError, ValueError, KeyError, TypeError):
        return ""


def last(workspace: str, root: str = "", protocols: Sequence[str] = (), called: str = Message("session")) -> Path:
    """Like `latest_in`, but with none the error names the latest elsewhere."""
    if path := latest_in(workspace, protocols, root):
        return path
    hint = Message(
        "There is no {called} in {session_root} yet; `run` or `init` starts one.",
        called=called,
        session_root=places.session_root(root),
    )
    for path, place in _latest_first(protocols, root):
        hint = Message(
            "The latest is {name}, in {place}. Go there, or name it by that id.",
            name=path.name,
            place=place or Message("an unknown workspace"),
        )
        break
    raise CouncilError(
        Message("No {called} has been started in {folder}.", called=called, folder=os.path.realpath(workspace)),
        hint,
    )


def latest_in(workspace: str, protocols: Sequence[str], root: str = "") -> Path | None:
    """The last session of these protocols (or of any) in that workspace, and never another project's."""
    here = os.path.normcase(os.path.realpath(os.path.expanduser(workspace)))
    for path, place in _latest_first(protocols, root):
        # One too damaged to say where it is from may be the last here: opening it gives the error.
        if place is None or (os.path.isabs(place) and os.path.normcase(os.path.realpath(place)) == here):
            return path
    return None


def _latest_first(protocols: Sequence[str], root: str) -> Iterator[tuple[Path, str | None]]:
    """Each session with its workspace."""
    for path in filter(is_session, reversed(every(root))):
        protocol, place = _origin(path)
        if not protocols or protocol in protocols:
            yield path, place


def _origin(path: Path) -> tuple[str, str | None]:
    """A session's protocol and workspace. The summary is quicker to read than the plan, but is only a view."""
    with suppress(CouncilError):
        summary = files.read_json(path / "session.json")
        if isinstance(summary, dict) and ("workspace_root" in summary or not (path / "plan.json").exists()):
            return str(summary.get("protocol")), str(summary.get("workspace_root", ""))
    with suppress(CouncilError):
        plan = read_plan(path)
        return plan.protocol, plan.request.root
    return "", None


def load(path: Path, protocols: Registry) -> Session:
    return Session(path, read_plan(path), protocols)


def earlier(wanted: Wanted, request: Request, protocols: Registry) -> Earlier:
    root = request.session_root
    if wanted.name.lower() != "last":
        path = find(wanted.name, root)
    elif wanted.absent and not latest_in(request.root, wanted.protocols, root):
        raise wanted.absent
    else:
        path = last(request.root, root, wanted.protocols, wanted.protocols[0])
    session = load(path, protocols)
    plan, events = session.plan, session.events
    done = session.protocol.step(plan, events).state == "done"
    verdict = session.protocol.verdict(plan, events)
    if not os.path.exists(plan.request.root):
        plan = _moved(plan, request.root)
    return Earlier(path, plan, events, verdict, done, lambda: _history(path, plan), lambda root: _files(plan, root))


def _moved(plan: Plan, root: str) -> Plan:
    """The workspace was moved or renamed, and its files are looked for in the present one."""
    old = plan.request

    def here(name: str) -> str:
        return os.path.join(root, os.path.relpath(name, old.root)) if Path(name).is_relative_to(old.root) else name

    files, references = (tuple(map(here, names)) for names in (old.files, old.references))
    return plan._replace(request=old._replace(root=root, files=files, references=references))


def _files(plan: Plan, root: str) -> tuple[str, ...]:
    paths = {name: os.path.join(root, name) for name in plan.request.files}
    return tuple(paths[name] if os.path.exists(paths[name]) else os.path.abspath(name) for name in plan.request.files)


def _history(path: Path, plan: Plan) -> Iterator[Plan]:
    seen = set()
    while path not in seen:
        yield plan
        seen.add(path)
        named = Path(plan.request.delta_from)
        kept = [one for one in (named, path.parent / named.name) if named.name and (one / "plan.json").is_file()]
        if not kept:
            return
        path, plan = kept[0], read_plan(kept[0])


def read_plan(path: Path) -> Plan:
    if not (path / "plan.json").is_file():
        hint = "If another council made it, `stats`, `doctor`, `dashboard` and `cells` can still read it."
        raise CouncilError(Message("{path} has no plan.json.", path=path), hint)
    return _read(Plan, path / "plan.json")


def _event_name(number: int) -> str:
    return f"{number:05}.json"


def _checksum(content: object) -> int:
    """Of the values and not the bytes, so that a change of line ends is no damage."""
    return binascii.crc32(json.dumps(content, sort_keys=True).encode())


def _write(path: Path, record: object) -> None:
    """Everything that reads a plan or an event trusts its shape, so damage must be caught as it is opened."""
    content = json.loads(jsondata.dumps(record, compact=True).encode("utf-8", "replace"))
    files.write_json(path, {**content, "checksum": _checksum(content)})


def _read(kind: type[Record], path: Path) -> Record:
    content = files.read_json(path)
    if isinstance(content, dict) and isinstance(content.get("format"), int) and content["format"] > FORMAT:
        raise CouncilError(
            Message("{path} was made by a newer Codex Council.", path=path), "Update this one to open it."
        )
    if not isinstance(content, dict) or content.pop("checksum", None) != _checksum(content):
        raise CouncilError(
            Message("{path} was damaged or edited.", path=path), "Restore it from a backup, or start a new session."
        )
    return jsondata.decode(kind, content)
