"""Measures sheets before they are loaded. Calamine allocates each as a full rectangle, or aborts."""

import re

from kg.errors import UnreadableFile
from kg_builder.readers.archives import open_archive, unpacked, xml_members

MAX_CELLS = 10_000_000
# An empty cell that is only formatted has no tag inside it, and is never loaded.
_FILLED_CELL = re.compile(
    rb"""[<:]c\s[^<>]{0,80}?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>]{0,200}(?<!/)>\s*<[^/]"""
)
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*)?>")
_REPEATED = re.compile(rb"""-repeated=["'](\d{1,12})""")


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
    archive, cells = open_archive(content), CellCount()
    for member in xml_members(archive):
        measure = _open_document_extent if member.filename == "content.xml" else _excel_extent
        cells.add(*measure(unpacked(archive, member)))


def _excel_extent(xml: bytes) -> tuple[int, int]:
    rows, letters = 0, b""
    for cell in _FILLED_CELL.finditer(xml):
        rows, letters = max(rows, int(cell[2])), max(letters, cell[1].rjust(7))
    return rows, sum(
        26**place * (letter - ord("@")) for place, letter in enumerate(reversed(letters.strip()))
    )


def _open_document_extent(xml: bytes) -> tuple[int, int]:
    """Cells have no addresses here: each follows the last, perhaps many times over."""
    rows = columns = row = column = 0
    for tag in _OPEN_DOCUMENT_TAG.finditer(xml):
        attributes = tag[2] or b""
        count = int(repeated[1]) if (repeated := _REPEATED.search(attributes)) else 1
        if tag[1] == b"table":
            row = 0
        elif tag[1] == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type" in attributes:
                rows, columns = max(rows, row), max(columns, column)
    return rows, columns
