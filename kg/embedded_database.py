"""The embedded database: one ladybug file, replaced whole by each build."""

import os
import shutil
from pathlib import Path
from typing import Any

import ladybug

from kg import checksum, embedded_draft
from kg.database import Rows, Update
from kg.errors import CropdocError, GraphUnavailable

# Unless told, ladybug reserves 8 TB of address space and most of the memory.
_MAX_FILE = 1 << 35
_READ_BUFFER = 512 << 20
_WRITE_BUFFER = 768 << 20


class EmbeddedDatabase:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.address = str(path)
        self.workspace = self._path.with_name(self._path.name + ".work")
        self._drafts = self.workspace / "draft"
        # With the revision that it reads.
        self._connection: tuple[object, ladybug.Connection] | None = None
        self._opened: object = None
        self._checked: object = None
        if self._path.is_dir():
            raise CropdocError(f"{path} is a folder. Name a file for the graph, such as {path / 'graph'}.")

    def exists(self) -> bool:
        return bool(self._status())

    def _status(self) -> os.stat_result | None:
        try:
            status = self._path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status if status.st_size else None

    def revision(self) -> object:
        status = self._status()
        if not status:
            raise GraphUnavailable(f"There is no graph at {self.address}. Make one with `cropdoc build`.")
        current = status.st_ino, status.st_mtime_ns
        if current != self._opened:
            # Only the reference is dropped: another thread may still be reading the old file.
            self._connection, self._opened = None, current
        return current

    def read(self, query: str, parameters: dict[str, Any]) -> Rows:
        try:
            # Another thread may drop it at any moment, or have stored one that a build had overtaken.
            opened = self._connection
            if not opened or opened[0] != self._opened:
                opened = self._connection = self._checked_connection()
            return _run(opened[1], query, parameters)
        except OSError as error:
            raise GraphUnavailable(f"Cannot read {self.address} ({error.strerror}).") from error
        except (RuntimeError, ValueError, IndexError, MemoryError) as error:
            if "buffer pool is full" in str(error):
                raise GraphUnavailable(
                    f"{self.address} is too large for the embedded database. Build its documents into Neo4j."
                ) from error
            raise GraphUnavailable(
                f"{self.address} is damaged or is not a cropdoc graph ({error}). "
                "Restore a copy, or build into a new file; if a newer cropdoc wrote it, upgrade."
            ) from error

    def _checked_connection(self) -> tuple[object, ladybug.Connection]:
        current = self.revision()
        if current != self._checked and checksum.is_damaged(self._path):
            raise ValueError("its checksum is wrong")
        self._checked = current
        return current, _open(self._path, read_only=True)

    def write(self, update: Update) -> None:
        # Another process may have replaced the file that is open.
        self.close()
        update.check_base(self)
        # A ladybug writer does not lock readers out, so it works on a copy.
        draft = self._drafts / "graph"
        self.tidy()
        try:
            self._drafts.mkdir(parents=True)
            files = embedded_draft.spool(update.add, self._drafts)
            self.close()
            if self.exists():
                shutil.copy(self._path, draft)
                checksum.unseal(draft)
            connection = _open(draft, read_only=False)
            try:
                if not self.exists():
                    embedded_draft.create_tables(connection)
                embedded_draft.change(connection, update.remove, files, update.revision)
            finally:
                _close(connection)
            checksum.seal(draft)
            draft.replace(self._path)
        except (OSError, RuntimeError) as error:
            raise CropdocError(
                f"Cannot write {self.address}, which is unchanged ({error}). "
                "Check that the disk's free space is enough for a second copy of it, then run this again."
            ) from error
        finally:
            self.tidy()

    def tidy(self) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)

    def close(self) -> None:
        if self._connection:
            _close(self._connection[1])
        self._connection = None


def _open(path: Path, read_only: bool) -> ladybug.Connection:
    buffer = _READ_BUFFER if read_only else _WRITE_BUFFER
    database = ladybug.Database(path, read_only=read_only, max_db_size=_MAX_FILE, buffer_pool_size=buffer)
    return ladybug.Connection(database, num_threads=1)


def _close(connection: ladybug.Connection) -> None:
    connection.close()
    connection.database.close()


def _run(connection: ladybug.Connection, query: str, parameters: dict[str, Any]) -> Rows:
    result: Any = connection.execute(query, parameters)
    rows: Rows = result.get_all()
    result.close()
    return rows
