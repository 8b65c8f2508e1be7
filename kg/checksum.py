"""A checksum at the end of the embedded database's file. Ladybug reads a damaged page as other text."""

import os
import struct
import zlib
from pathlib import Path
from typing import BinaryIO

_MARK = b"cropdoc1"
# The mark, and the CRC-32 of ladybug's header and of all the pages after it.
_TRAILER = struct.Struct("<8sII")
_HEADER_BYTES = 4096
_CHUNK_BYTES = 1 << 20


def seal(path: Path) -> None:
    """Appends the checksum, and waits until the whole file is on the disk."""
    with path.open("rb+") as file:
        file.write(_TRAILER.pack(_MARK, *_sums(file, path.stat().st_size)))
        file.flush()
        os.fsync(file.fileno())


def unseal(path: Path) -> None:
    with path.open("rb+") as file:
        if _stored(file):
            file.truncate(file.tell() - _TRAILER.size)


def is_damaged(path: Path) -> bool:
    """A file that is cut short loses its checksum, but ladybug notices that, and damage to its header."""
    with path.open("rb") as file:
        if not (stored := _stored(file)):
            return False
        header, pages = _sums(file, file.tell() - _TRAILER.size)
    # A new header means that another ladybug program has changed the graph, as its owner may.
    return header == stored[0] and pages != stored[1]


def _stored(file: BinaryIO) -> list[int]:
    """Nothing for a graph from before checksums."""
    file.seek(max(file.seek(0, os.SEEK_END) - _TRAILER.size, 0))
    mark, *sums = _TRAILER.unpack(file.read().ljust(_TRAILER.size))
    return sums if mark == _MARK else []


def _sums(file: BinaryIO, end: int) -> tuple[int, int]:
    file.seek(0)
    header, pages = zlib.crc32(file.read(_HEADER_BYTES)), 0
    for start in range(_HEADER_BYTES, end, _CHUNK_BYTES):
        pages = zlib.crc32(file.read(min(_CHUNK_BYTES, end - start)), pages)
    return header, pages
