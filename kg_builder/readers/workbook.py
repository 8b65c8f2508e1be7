"""Excel and OpenDocument workbooks, told apart by their content and not their name."""

import io
from collections.abc import Iterator

from python_calamine import CalamineWorkbook

from kg.errors import UnreadableFile
from kg_builder.items import Dropped, Item
from kg_builder.readers import Columns
from kg_builder.readers.columns import NO_HEADER
from kg_builder.readers.failures import parsing
from kg_builder.readers.old_workbook import Sheet, old_sheets
from kg_builder.readers.sheet_extent import CellCount, check_sheets
from kg_builder.readers.tables import Table, table_items
from kg_builder.readers.text_limit import TextCount


def read_sheets(content: bytes) -> dict[str, Table]:
    """Each sheet's cells as text, from its first filled row and column."""
    with parsing("a workbook"):
        sheets = _zipped_sheets(content) if content.startswith(b"PK") else old_sheets(content)
        text = TextCount()
        return {sheet.name: text.counted(table) for sheet in sheets if (table := _table(sheet))}


def read_workbook(content: bytes, columns: Columns) -> list[Item]:
    tables = {name: table_items(table, columns, name) for name, table in read_sheets(content).items()}
    if all(items is None for items in tables.values()):
        raise UnreadableFile(NO_HEADER)
    unheaded = [Dropped(name, "a sheet without a header") for name, items in tables.items() if items is None]
    return [*(item for items in tables.values() for item in items or []), *unheaded]


def _zipped_sheets(content: bytes) -> Iterator[Sheet]:
    check_sheets(content)
    workbook, cells = CalamineWorkbook.from_filelike(io.BytesIO(content)), CellCount()
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name)
        cells.add(sheet.height, sheet.width)
        yield Sheet(name, sheet.to_python(), sheet.start or (0, 0), sheet.merged_cell_ranges or [])


def _table(sheet: Sheet) -> Table:
    table = [list(map(_text, row)) if row.count("") < len(row) else [""] * len(row) for row in sheet.rows]
    first_row, first_column = sheet.start
    # A cell merged downwards belongs to each of its rows.
    for (top, left), (bottom, _) in sheet.merged:
        column = left - first_column
        rows = table[top - first_row : bottom - first_row + 1] if top >= first_row else []
        if rows and 0 <= column < len(rows[0]):
            # Rows that are otherwise empty only make the cell taller.
            for row in filter(any, rows[1:]):
                row[column] = rows[0][column]
    return table


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
