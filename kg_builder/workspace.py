"""A build's lock, and its extracted documents, kept on disk so that a killed build resumes."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kg.database import Database
from kg.errors import CropdocError
from kg.records import Document, DocumentInfo
from kg_builder.identity import placed
from kg_builder.output import json_line, replacing
from kg_builder.record_json import records_as_json, records_from_json


class Workspace:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def holds(self, info: DocumentInfo) -> bool:
        return self._path(info).exists()

    def save(self, document: Document, dropped: Counter[str]) -> None:
        self._folder.mkdir(exist_ok=True)
        with replacing(self._path(document.info)) as file:
            file.write(json_line([records_as_json(document.records), dropped]).encode())

    def load(self, info: DocumentInfo) -> tuple[Document, Counter[str]]:
        stored, dropped = json.loads(self._path(info).read_bytes())
        return placed(records_from_json(stored), info), Counter(dropped)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, info: DocumentInfo) -> Path:
        return self._folder / f"{info.digest}.json"


@contextmanager
def exclusive(database: Database) -> Iterator[Workspace]:
    """The right to change a graph. The system frees the lock if the process dies."""
    try:
        database.workspace.mkdir(parents=True, exist_ok=True)
        with FileLock(database.workspace / "lock", timeout=0):
            database.tidy()
            yield Workspace(database.workspace / "extracted")
    except Timeout as error:
        raise CropdocError(f"Another build is changing {database.address}. Wait for it to end.") from error
    except OSError as error:
        raise CropdocError(
            f"Cannot write in {database.workspace} ({error.strerror}). The graph is unchanged. "
            "Check the disk's free space and your right to write there, then run this again."
        ) from error
