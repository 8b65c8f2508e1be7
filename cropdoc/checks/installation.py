"""Checks of what is on this machine."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import date
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from bot import question_log
from cropdoc.checks import Caution
from kg.errors import CropdocError
from kg.home import home_path
from kg.pesticides import pesticide_list
from models.extractor import SHIPPED, load_extractor

_MB = 1 << 20
# The starter handbook's graph, twice over, with room for the question log.
_LEAST_FREE = 100 * _MB
_COMFORTABLY_FREE = 1024 * _MB
_LIST_LASTS_DAYS = 365


def python() -> str:
    found = f"Python {sys.version.split()[0]}"
    if find_spec("rasa"):
        return f"{found}, Rasa {version('rasa')}"
    if sys.version_info[:2] == (3, 10):
        raise CropdocError(f"{found} without Rasa. Install cropdoc again, with its dependencies.")
    raise Caution(f"{found} can build and train. For serve, shell and ask, install cropdoc on Python 3.10.")


def home() -> str:
    folder = home_path()
    nearest = _nearest_existing(folder)
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise CropdocError(f"Cannot write in {folder}. Change its owner, or set CROPDOC_HOME to another.")
    if locked := [path.name for path in folder.glob("*") if not os.access(path, os.R_OK | os.W_OK)]:
        raise CropdocError(f"Cannot write {', '.join(locked)} in {folder}. Make this user their owner.")
    return str(folder) if folder.exists() else f"{folder}, which is made on first use"


def disk(address: str | None) -> str:
    """A change to an embedded graph is made in a copy beside it."""
    is_file = address and "://" not in address
    graph = Path(address).expanduser() if address and is_file else home_path() / "graph"
    needed = _LEAST_FREE + (graph.stat().st_size if graph.is_file() else 0)
    folders = map(_nearest_existing, [home_path(), graph.parent])
    free, folder = min((shutil.disk_usage(folder).free, folder) for folder in folders)
    found = f"{free // _MB:,} MB free in {folder}"
    if free < needed:
        raise CropdocError(f"{found}, and a build needs {needed // _MB:,} MB. Make room.")
    if free < needed + _COMFORTABLY_FREE:
        raise Caution(f"{found}. Make room before a large build.")
    return found


def model() -> str:
    [(spans, _)] = load_extractor().read([("稻瘟病怎么防治", "")])
    if not spans:
        raise CropdocError(
            f"The model in {SHIPPED} finds no name in a plain question. Install cropdoc again."
        )
    return f"{SHIPPED} loads and reads"


def pesticides() -> str:
    dated = pesticide_list().date
    advice = "Compare it with the current announcements, and name your copy in CROPDOC_PESTICIDES."
    try:
        age = (date.today() - date.fromisoformat(dated)).days
    except ValueError:
        raise Caution(f"The list's date is {dated!r}. Write as_of as in {date.today()}.") from None
    if age > _LIST_LASTS_DAYS:
        raise Caution(f"The list is dated {dated}, {age:,} days ago. {advice}")
    return f"the list is dated {dated}"


def log() -> str:
    days, path = question_log.retention_days(), home_path() / question_log.FILE_NAME
    if not days:
        return "none is kept"
    if path.exists():
        try:
            # Even to read, SQLite would otherwise leave its side files here.
            with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as connection:
                [form] = connection.execute("PRAGMA user_version").fetchone()
        except sqlite3.Error as error:
            raise CropdocError(f"Cannot read {path} ({error}). If it is damaged, delete it.") from error
        if form > question_log.FORMAT:
            raise CropdocError(f"{path} has the newer format {form}. Upgrade cropdoc.")
    return f"questions are kept for {days} days"


def training() -> str:
    if not find_spec("torch"):
        return "not installed; only training and building on a GPU need the train extra"
    from models.runners import chosen_device

    where = "on the GPU" if chosen_device("auto") == "cuda" else "on the CPU, as no GPU was found"
    return f"torch {version('torch')}; builds and training run {where}"


def _nearest_existing(folder: Path) -> Path:
    # Path.exists raises where a folder may not be entered.
    return next(path for path in [folder, *folder.absolute().parents] if os.path.exists(path))  # noqa: PTH110
