"""Excel 97-2003 and WPS workbooks. Calamine would allocate whatever such a file claims, or abort."""

import io
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import olefile
import xlrd

from kg_builder.readers.sheet_extent import CellCount

# A row and a column.
Place = tuple[int, int]


class Sheet(NamedTuple):
    name: str
    # The rectangle of filled cells, and where it starts.
    rows: Sequence[Sequence[object]]
    start: Place
    # The first and last cell of each merged range.
    merged: list[tuple[Place, Place]]


def old_sheets(content: bytes) -> Iterator[Sheet]:
    # xlrd's own reader of the container never ends on a chain of sectors that loops.
    with olefile.OleFileIO(io.BytesIO(content)) as container:
        stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    # Ragged rows take no room for the empty cells between stray ones.
    book = xlrd.open_workbook(
        file_contents=stream, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )
    cells = CellCount()
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        book.unload_sheet(index)
        spans = {row: span for row in range(sheet.nrows) if (span := _filled(sheet.row_values(row)))}
        if spans:
            rows = range(min(spans), max(spans) + 1)
            columns = range(min(s.start for s in spans.values()), max(s.stop for s in spans.values()))
            cells.add(len(rows), len(columns))
            values = [
                [_value(cell, book) for cell in sheet.row(row)[columns.start : columns.stop]] for row in rows
            ]
            yield Sheet(
                sheet.name,
                [row + [""] * (len(columns) - len(row)) for row in values],
                (rows.start, columns.start),
                [((top, left), (bottom - 1, right - 1)) for top, bottom, left, right in sheet.merged_cells],
            )


def _filled(values: list[object]) -> range:
    columns = [column for column, value in enumerate(values) if value != ""]
    return range(columns[0], columns[-1] + 1) if columns else range(0)


def _value(cell: Any, book: Any) -> object:
    """Dates, truth values and errors are all stored as numbers."""
    match cell.ctype:
        case xlrd.XL_CELL_DATE if 1 <= cell.value < 100_000:
            return str(xlrd.xldate_as_datetime(cell.value, book.datemode)).removesuffix(" 00:00:00")
        case xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        case xlrd.XL_CELL_ERROR:
            return ""
        case _:
            return cell.value
