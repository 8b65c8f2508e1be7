"""Copies the question log out and back in, while a server goes on writing to it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from bot.question_log import Turn, read_turns
from kg.errors import CropdocError

_COLUMNS = ", ".join(["id", *Turn._fields])
# They are numbered below the log's own turns, because a full log drops its lowest numbers first.
_ADD_MISSING = f"""
INSERT INTO main.turns (number, {_COLUMNS})
SELECT (SELECT coalesce(min(number), 1) FROM main.turns) - row_number() OVER (ORDER BY number DESC),
       {_COLUMNS}
FROM saved.turns WHERE id NOT IN (SELECT id FROM main.turns)"""


def count_turns(log: Path) -> int:
    """Refuses a log that is damaged or of a newer format."""
    return sum(1 for _ in read_turns(log))


def copy_log(log: Path, copy: Path) -> int:
    """Copying the file would miss the latest turns, which are still in its write-ahead log."""
    if not count_turns(log):
        return 0
    try:
        with (
            closing(sqlite3.connect(f"{log.resolve().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
    except sqlite3.Error as error:
        raise CropdocError(f"Cannot copy {log} to {copy} ({error}).") from error
    return count_turns(copy)


def merge_log(saved: Path, log: Path) -> int:
    """Adds the turns that the log lacks, and returns how many. It removes none."""
    if not count_turns(log):
        log.touch(0o600)
        return copy_log(saved, log)
    try:
        with closing(sqlite3.connect(log)) as connection:
            connection.execute("ATTACH ? AS saved", (str(saved),))
            with connection:
                return connection.execute(_ADD_MISSING).rowcount
    except sqlite3.Error as error:
        raise CropdocError(f"Cannot add to {log}, which is unchanged ({error}).") from error
