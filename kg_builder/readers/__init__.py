"""Stage 1: a file to items, by its format."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from kg.errors import UnreadableFile
from kg_builder.items import Item
from kg_builder.readers.formats import READERS, SUFFIXES, format_of

MAX_FILE_BYTES = 100 << 20
# What a column's heading means, where the operator has said so.
Columns = dict[str, str]
Reader = Callable[[bytes, Columns], list[Item]]


def file_content(path: Path) -> bytes:
    # Path.is_dir raises where a folder may not be entered.
    if os.path.isdir(path):  # noqa: PTH112
        raise UnreadableFile("it is a folder that cannot be read")
    if path.suffix.lower() not in SUFFIXES:
        raise UnreadableFile(f"its type is not one of {' '.join(SUFFIXES)}")
    return file_bytes(path, MAX_FILE_BYTES)


def file_bytes(path: Path, limit: int) -> bytes:
    try:
        # Reading a pipe or a device might never end.
        if not path.is_file():
            raise UnreadableFile("it is not an ordinary file" if path.exists() else "there is no such file")
        if path.stat().st_size > limit:
            raise UnreadableFile(f"it is larger than {limit >> 20} MB; split it")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFile(f"it cannot be read ({error.strerror})") from error


def read_items(content: bytes, suffix: str, columns: Columns) -> list[Item]:
    if not content.strip():
        raise UnreadableFile("it is empty")
    # A format's libraries are imported only when a file needs them.
    module, _, function = READERS[format_of(content, suffix)].partition(".")
    reader: Reader = getattr(import_module(f"{__name__}.{module}"), function)
    return reader(content, columns)
