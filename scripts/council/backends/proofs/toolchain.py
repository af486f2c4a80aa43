"""Which of the user's programs a script may read, and where it finds them."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from council.base import resources
from council.base.records import NamedTuple

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


class Toolchain(NamedTuple):
    readable: tuple[Path, ...] = ()
    path: tuple[str, ...] = SYSTEM_PATH
    in_home: tuple[str, ...] = ()  # Packages that tools look for under the home folder.


def find(workspace: Path, dependencies: Sequence[Path], private: Sequence[str]) -> Toolchain:
    table, home = resources.table("sandbox"), Path.home().resolve()
    searched = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    programs = [Path(found) for name in table["programs"] if (found := shutil.which(name, path=":".join(searched)))]
    programs += [folder / "bin" / "python" for folder in dependencies]
    in_home = tuple(name for name in table["in_home"] if (home / name).is_dir())
    wanted = [part for program in programs for part in _parts(program, home)]
    wanted += [*map(Path, table["shared"]), *(home / name for name in in_home)]
    closed = [workspace, *map(Path, private)]

    def is_open(path: Path) -> bool:
        overlaps = any(path.is_relative_to(one) or one.is_relative_to(path) for one in closed)
        return path.exists() and not overlaps and not home.is_relative_to(path)

    readable = (*dependencies, *filter(is_open, dict.fromkeys(Path(os.path.realpath(path)) for path in wanted)))
    real = (Path(os.path.realpath(folder)) for folder in searched)
    own = [str(folder) for folder in real if any(folder.is_relative_to(one) for one in readable)]
    return Toolchain(readable, tuple(dict.fromkeys((*own, *SYSTEM_PATH))), in_home)


def _parts(program: Path, home: Path) -> Iterator[Path]:
    """Not the whole of a program's folder, which may hold a login, as ~/.cargo does."""
    table = resources.table("sandbox")
    names = (*table["parts_of_a_toolchain"], *table["further_parts"].get(program.name, ()))
    for one in (program, Path(os.path.realpath(program))):
        prefix = one.parent.parent
        yield one
        if one.parent.name in ("bin", "shims") and not home.is_relative_to(prefix) and prefix != Path("/usr"):
            yield from (prefix / name for name in names)
