"""What was asked and how it went, kept for `cropdoc report`. It holds nothing that names a person."""

import hashlib
import json
import logging
import os
import re
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from kg.errors import CropdocError
from kg.home import home

logger = logging.getLogger(__name__)
FILE_NAME = "questions.sqlite"
FORMAT = 1
DEFAULT_DAYS = 90
MAX_DAYS = 36_500
MAX_ROWS = 200_000
MAX_QUESTION = 200
DAY = 24 * 60 * 60
# A turn never waits long for another program's lock.
_LOCK_SECONDS = 0.02
_PURGE_SECONDS = 60 * 60
_ADVICE = "Check its owner and the disk's free space; if the file is damaged, delete it."
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS turns (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, at INTEGER NOT NULL, channel TEXT NOT NULL,
    asker TEXT NOT NULL, question TEXT NOT NULL, status TEXT NOT NULL, silent INTEGER NOT NULL,
    kinds TEXT NOT NULL, subjects TEXT NOT NULL, helpful INTEGER
);
CREATE INDEX IF NOT EXISTS turns_by_time ON turns (at);
PRAGMA user_version = {FORMAT};
COMMIT;
"""

# Dictation writes a number out in characters, and people break a long one into groups.
_DIGIT = r"[\d〇零幺一二三四五六七八九]"
# A range such as 1000-1500倍 has as many digits as a phone number, and is kept.
_PRIVATE = re.compile(
    r"(?P<dose>\d{2,4}0[-－—]\d{2,3}00(?=\s*(?:倍|[千毫]?克|毫升|公?斤|[kK]?g|m[lL])))"
    r"|[A-Za-z0-9_.+-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
    rf"|{_DIGIT}(?:[\s\-－—()（）]{{0,3}}{_DIGIT}){{6,}}[xXｘＸ]?"
    r"|\d{3,4}(?:[.,，、·/]\d{4}){2,}"
)


class Turn(NamedTuple):
    at: int
    channel: str
    asker: str
    question: str
    status: str
    silent: bool
    kinds: list[str]
    subjects: list[str]
    helpful: bool | None


def log_path() -> Path:
    return home() / FILE_NAME


def retention_days() -> int:
    setting = os.environ.get("CROPDOC_LOG_DAYS", "").strip() or str(DEFAULT_DAYS)
    if not re.fullmatch("[0-9]{1,5}", setting) or int(setting) > MAX_DAYS:
        raise CropdocError(
            f"CROPDOC_LOG_DAYS is {setting!r}. Give a number of days up to {MAX_DAYS}, or 0 to keep no log."
        )
    return int(setting)


def masked(question: str) -> str:
    """Without phone, identity and card numbers or email addresses, and cut to length."""
    # The cut comes last, or it could leave the first half of a number unrecognised.
    text = _PRIVATE.sub(lambda match: match["dose"] or "***", question[: 2 * MAX_QUESTION])
    return text[:MAX_QUESTION].encode(errors="replace").decode()


class QuestionLog:
    """The writing side. A failure is reported once and never reaches the caller."""

    def __init__(self, path: Path, days: int, max_rows: int = MAX_ROWS) -> None:
        self._path, self._days, self._max_rows = path, days, max_rows
        # The key is never stored, so nobody can test whether a known user is in the log.
        self._key = secrets.token_bytes(32)
        self._connection: sqlite3.Connection | None = None
        self._is_failing = False
        self._purged_at = 0

    def check(self) -> None:
        """Reports a damaged or newer log now, while the operator is watching."""
        try:
            if self._days and self._path.exists():
                self._opened()
        except Exception as error:
            self._failed(error)

    def record(self, channel: str, sender: str, question: str, answer: dict[str, Any]) -> None:
        user = f"{channel}:{sender}".encode(errors="replace")
        now = int(time.time())
        try:
            if not self._days:
                self._erase()
                return
            with self._opened() as connection:
                number = connection.execute(
                    "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
                    (
                        answer["id"],
                        now,
                        channel,
                        hashlib.blake2b(user, key=self._key, digest_size=8).hexdigest(),
                        masked(question),
                        answer["status"],
                        bool(answer.get("silent")),
                        json.dumps(answer["kinds"]),
                        json.dumps(answer["subjects"], ensure_ascii=False),
                    ),
                ).lastrowid
                connection.execute("DELETE FROM turns WHERE number <= ? - ?", (number, self._max_rows))
            if abs(now - self._purged_at) >= _PURGE_SECONDS:
                self._purge(now)
            self._is_failing = False
        except Exception as error:
            self._failed(error)

    def rate(self, answer_id: str, helpful: bool) -> bool:
        """False if the log does not hold that answer. A later rating replaces an earlier one."""
        if not (self._days and answer_id.isascii()):
            return False
        try:
            with self._opened() as connection:
                update = "UPDATE turns SET helpful = ? WHERE id = ?"
                return connection.execute(update, (helpful, answer_id)).rowcount == 1
        except Exception as error:
            self._failed(error)
            return False

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _opened(self) -> sqlite3.Connection:
        # The operator may delete the log at any time.
        if self._connection is None or not self._path.exists():
            self.close()
            if not self._path.exists():
                self._erase()
                # SQLite gives its side files the same mode.
                self._path.touch(0o600)
            self._connection = connection = sqlite3.connect(self._path, _LOCK_SECONDS)
            if not _has_turns(connection, self._path):
                connection.execute("PRAGMA journal_mode = WAL")
                connection.executescript(_SCHEMA)
            connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        return self._connection

    def _purge(self, now: int) -> None:
        with self._opened() as connection:
            connection.execute("DELETE FROM turns WHERE at < ?", (now - self._days * DAY,))
        # Until this, the deleted text is still in the files.
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        self._purged_at = now

    def _erase(self) -> None:
        for suffix in "", "-wal", "-shm":
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)

    def _failed(self, error: Exception) -> None:
        if not self._is_failing:
            advice = "" if isinstance(error, CropdocError) else f". {_ADVICE}"
            logger.error("Questions are not being logged in %s: %s%s", self._path, error, advice)
        self._is_failing = True
        self.close()


def read_turns(path: Path, since: float = 0) -> Iterator[Turn]:
    """Oldest first. Reading changes nothing, and a running server does not wait for it."""
    if not path.exists():
        return
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            if not _has_turns(connection, path):
                return
            query = f"SELECT {', '.join(Turn._fields)} FROM turns WHERE at >= ? ORDER BY at, number"
            for at, channel, asker, question, status, silent, *lists, helpful in connection.execute(
                query, (since,)
            ):
                kinds, subjects = map(json.loads, lists)
                rating = None if helpful is None else bool(helpful)
                yield Turn(at, channel, asker, question, status, bool(silent), kinds, subjects, rating)
    # SQLite does not notice damage within a row's JSON.
    except (sqlite3.Error, TypeError, ValueError) as error:
        raise CropdocError(
            f"Cannot read {path} ({error}). Run this as the server's user; if the file is damaged, delete it."
        ) from error


def _has_turns(connection: sqlite3.Connection, path: Path) -> bool:
    [version] = connection.execute("PRAGMA user_version").fetchone()
    if version not in (0, FORMAT):
        raise CropdocError(f"{path} has format {version}, and this cropdoc knows {FORMAT}. Upgrade cropdoc.")
    return bool(version)
