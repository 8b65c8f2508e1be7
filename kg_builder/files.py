"""Which files a build reads, and how the graph knows each again."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from data import HANDBOOK
from kg.errors import CropdocError

STARTER = "starter"


class File(NamedTuple):
    path: Path
    # As sources cite it: the file's name, under the folder that was given.
    name: str
    # Where it lives. The starter handbook moves with each installation, so it has no path.
    location: str

    @property
    def id(self) -> str:
        return hashlib.sha256(os.fsencode(self.location)).hexdigest()[:12]

    @property
    def is_starter(self) -> bool:
        return is_starter(self.location)

    @property
    def size(self) -> int:
        try:
            return self.path.stat().st_size
        except OSError:
            return 0


def is_starter(location: str) -> bool:
    return location.startswith(f"{STARTER}:")


def is_under(location: str, place: Path) -> bool:
    return Path(location).is_relative_to(_printable(str(place)))


def list_files(paths: list[Path]) -> list[File]:
    if missing := [str(path) for path in paths if not path.exists()]:
        raise CropdocError(f"No such file or folder: {', '.join(missing)}")
    files, handbook = {}, HANDBOOK.resolve()
    for path in map(Path.resolve, paths):
        for member in _walk(path) if path.is_dir() else [path]:
            in_handbook = member.parent == handbook
            location = f"{STARTER}:{member.name}" if in_handbook else _printable(str(member))
            files[location] = File(member, _printable(member.relative_to(path.parent).as_posix()), location)
    if not files:
        raise CropdocError(f"There are no files in {', '.join(map(str, paths))}.")
    return list(files.values())


def _walk(folder: Path) -> Iterator[Path]:
    """A folder that cannot be opened is listed as if it were a file, so that it is reported."""
    errors: list[OSError] = []
    linked: set[Path] = set()

    def is_unvisited(child: Path) -> bool:
        """A link is followed once, and only out of the folder, so that none leads in a circle."""
        if not child.is_symlink():
            return True
        target = child.resolve()
        is_new = not any(
            target.is_relative_to(seen) or seen.is_relative_to(target) for seen in (folder, *linked)
        )
        linked.update([target] if is_new else [])
        return is_new

    for parent, folders, names in os.walk(folder, onerror=errors.append, followlinks=True):
        # A browser saves a page's pictures and scripts in a folder beside it.
        assets = {f"{Path(name).stem}_files" for name in names if name.lower().endswith((".html", ".htm"))}
        wanted = sorted(name for name in set(folders) - assets if not name.startswith((".", "__MACOSX")))
        folders[:] = [name for name in wanted if is_unvisited(Path(parent, name))]
        # Hidden files, and the ones that Windows and Office leave about.
        skipped = (".", "~$", "Thumbs.db", "desktop.ini")
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith(skipped))
    yield from (Path(error.filename) for error in errors)


def _printable(name: str) -> str:
    """A name unzipped from another system's encoding holds bytes that a database refuses."""
    return name.encode(errors="backslashreplace").decode()
