"""Where a user's own graph and working files live."""

import os
from pathlib import Path

from platformdirs import user_data_path

from kg.errors import CropdocError


def home_path() -> Path:
    """The folder's name alone: it may not exist yet."""
    return Path(os.environ.get("CROPDOC_HOME") or user_data_path("cropdoc")).expanduser()


def home() -> Path:
    folder = home_path()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CropdocError(
            f"Cannot make the folder {folder} ({error.strerror}). "
            "Set CROPDOC_HOME to one that you can write in."
        ) from error
    return folder


def own_graph() -> str:
    return str(home() / "graph")


def configured_graph() -> str:
    return os.environ.get("CROPDOC_GRAPH") or own_graph()
