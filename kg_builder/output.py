"""What the writers share: files that are written whole or not at all, and lines of JSON."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from kg.errors import CropdocError

# Characters that XML 1.0, and so a workbook too, cannot hold in any spelling.
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def json_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) + "\n"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    unfinished = path.with_name(f".cropdoc-{os.getpid()}.unfinished")
    try:
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def output_file(path: Path | None, source: str) -> Iterator[BinaryIO]:
    """The file that the user named for a command's result, or else standard output."""
    if path and path.resolve() == Path(source).resolve():
        raise CropdocError(f"{path} is what this command works on. Name another file to write.")
    try:
        with _opened(path) as file:
            yield file
    except BrokenPipeError:
        # As after `| head`. The command line ends quietly on it.
        raise
    except OSError as error:
        raise CropdocError(f"Cannot write {path or 'the output'}: {error.strerror}.") from error


def _opened(path: Path | None) -> AbstractContextManager[BinaryIO]:
    if path is None:
        return open(sys.stdout.fileno(), "wb", closefd=False)
    # A pipe or a device is written to, never replaced.
    return path.open("wb") if path.exists() and not path.is_file() else replacing(path.resolve())
