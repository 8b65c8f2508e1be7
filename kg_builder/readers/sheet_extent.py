"""Measures sheets before they are loaded. Calamine allocates every cell and its text, or aborts."""

import re

from kg.errors import UnreadableFile
from kg_builder.readers.archives import open_archive, unpacked, xml_members
from kg_builder.readers.text_limit import TextCount

MAX_CELLS = 10_000_000
# An empty cell that is only formatted has no tag inside it, and is never loaded.
_FILLED_CELL = re.compile(
    rb"""[<:]c\s[^<>]{0,80}?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>]{0,200}(?<!/)>\s*<[^/]"""
)
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[\s/>]")
# A filled cell's type is s if its value is the number of a shared string.
_SHARING_CELL = re.compile(
    rb"""<(?:\w+:)?c(?=[^<>]*\st\s*=\s*["']s["'])\s[^<>]*(?<!/)>\s*<(?!/)(?:(?:\w+:)?v>(\d{1,9})<)?"""
)
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*)?>")
_REPEATED = re.compile(rb"""-repeated=["'](\d{1,12})""")
_SPACES = re.compile(rb"""text:c=["'](\d{1,12})""")
_STRING_VALUE = re.compile(rb"""string-value=("[^"]*|'[^']*)""")
_TAG = re.compile(rb"<[^<>]*>")


class CellCount:
    """Of all a workbook's sheets, since a small file can have many."""

    def __init__(self) -> None:
        self._cells = 0

    def add(self, rows: int, columns: int) -> None:
        self._cells += rows * columns
        if self._cells > MAX_CELLS:
            raise UnreadableFile(
                f"a sheet spans {rows:,} rows and {columns:,} columns, which takes the workbook past "
                f"{MAX_CELLS:,} cells; delete the stray cells, or split it"
            )


def check_sheets(content: bytes) -> None:
    archive, cells, text = open_archive(content), CellCount(), TextCount()
    parts = [(member.filename.lower(), unpacked(archive, member)) for member in xml_members(archive)]
    shared = b"".join(xml for name, xml in parts if name.endswith("sharedstrings.xml"))
    lengths = [_text_length(string) for string in _SHARED_STRING.split(shared)[1:]]
    for name, xml in parts:
        if name == "content.xml":
            rows, columns, characters = _open_document_extent(xml)
        else:
            (rows, columns), characters = _excel_extent(xml), _shared_text(xml, lengths)
        cells.add(rows, columns)
        text.add(characters)


def _text_length(xml: bytes) -> int:
    return len(_TAG.sub(b"", xml).decode(errors="replace"))


def _shared_text(xml: bytes, lengths: list[int]) -> int:
    """A cell whose string is in doubt counts as the longest."""
    longest = max(lengths, default=0)
    numbers = (cell[1] for cell in _SHARING_CELL.finditer(xml))
    return sum(lengths[int(n)] if n and int(n) < len(lengths) else longest for n in numbers)


def _excel_extent(xml: bytes) -> tuple[int, int]:
    rows, letters = 0, b""
    for cell in _FILLED_CELL.finditer(xml):
        rows, letters = max(rows, int(cell[2])), max(letters, cell[1].rjust(7))
    return rows, sum(
        26**place * (letter - ord("@")) for place, letter in enumerate(reversed(letters.strip()))
    )


def _open_document_extent(xml: bytes) -> tuple[int, int, int]:
    """Rows, columns and characters. Cells have no addresses: each follows the last, perhaps many times."""
    rows = columns = characters = row = column = 0
    height = 1
    for tag in _OPEN_DOCUMENT_TAG.finditer(xml):
        attributes = tag[2] or b""
        count = int(repeated[1]) if (repeated := _REPEATED.search(attributes)) else 1
        if tag[1] == b"table":
            row = 0
        elif tag[1] == b"table-row":
            row, column, height = row + count, 0, count
        else:
            column += count
            if b"value-type" in attributes:
                rows, columns = max(rows, row), max(columns, column)
                following = _OPEN_DOCUMENT_TAG.search(xml, tag.end())
                cell = xml[tag.start() : following.start() if following else None]
                characters += height * count * _cell_length(cell)
    return rows, columns, characters


def _cell_length(xml: bytes) -> int:
    """Its text may be in an attribute, and a run of spaces is written as their number."""
    stated = sum(map(_text_length, _STRING_VALUE.findall(xml)))
    return max(stated, _text_length(xml) + sum(map(int, _SPACES.findall(xml))))
