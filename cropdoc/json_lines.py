"""JSON Lines on standard input and output."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from kg.errors import CropdocError
from kg_builder.output import json_line

_READ_BYTES = 1 << 18


def input_batches() -> Iterator[list[dict[str, Any]]]:
    """The `{"text"}` lines that have arrived: many from a file, one at a time from a conversation."""
    number, unfinished = 0, bytearray()
    while True:
        chunk = sys.stdin.buffer.read1(_READ_BYTES)  # type: ignore[union-attr]
        whole, newline, rest = chunk.rpartition(b"\n")
        if chunk and not newline:
            unfinished += chunk
            continue
        batch = []
        for line in (unfinished + whole).split(b"\n"):
            number += 1
            if not line.strip():
                continue
            try:
                batch.append(_row(line, number))
            except CropdocError:
                # The lines before a bad one still get their replies.
                yield batch
                raise
        yield batch
        if not chunk:
            return
        unfinished = bytearray(rest)


def write_line(value: object) -> None:
    sys.stdout.write(json_line(value))


def _row(line: bytearray, number: int) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise CropdocError(f"Line {number} of the input is not JSON in UTF-8: {error}") from error
    if not isinstance(row, dict) or not isinstance(row.get("text"), str):
        raise CropdocError(f'Line {number} of the input needs a text, as in {{"text": "稻瘟病"}}.')
    return row
