"""Cuts text of any length into windows that fit the encoder."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Greedy, so each finds the last break of its strength.
_BREAKS = [re.compile(f".*[{marks}]", re.DOTALL) for marks in ("。！？!?\n", "；;", "，、,")]
OVERLAP = 32


class Window(NamedTuple):
    start: int
    end: int
    # Spans that begin here or later are left to the next window, which sees them whole.
    handover: int


def windows(text: str, size: int) -> Iterator[Window]:
    """Whole sentences where possible, then clauses; unbroken text gets overlapping windows."""
    start, overlap = 0, min(OVERLAP, size // 4)
    while len(text) - start > size:
        limit = start + size
        breaks = (pattern.match(text, start + size // 4, limit) for pattern in _BREAKS)
        if found := next(filter(None, breaks), None):
            yield Window(start, found.end(), found.end())
            start = found.end()
        else:
            yield Window(start, limit, limit - overlap * 3 // 4)
            start = limit - overlap
    if start < len(text):
        yield Window(start, len(text), len(text))
