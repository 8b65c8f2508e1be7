"""A browser counts an emoji or a rare Chinese character as two. These convert its offsets."""

import re
from bisect import bisect_left, bisect_right

from kg_builder.labels.rows import Label

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Utf16Offsets:
    def __init__(self, text: str) -> None:
        self._positions = [match.start() for match in _ASTRAL.finditer(text)]
        self._unit_ends = [position + before + 2 for before, position in enumerate(self._positions)]

    def to_units(self, span: Label) -> Label:
        start, end = (offset + bisect_left(self._positions, offset) for offset in (span.start, span.end))
        return span._replace(start=start, end=end)

    def to_characters(self, span: Label) -> Label:
        start, end = (offset - bisect_right(self._unit_ends, offset) for offset in (span.start, span.end))
        return span._replace(start=start, end=end)
