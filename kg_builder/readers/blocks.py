"""A document's paragraphs and tables to items, whichever format it came in."""

import re
from collections.abc import Iterable, Iterator

from kg.errors import UnreadableFile
from kg_builder.items import Dropped, Item, Prose, Row, Triple
from kg_builder.readers import Columns
from kg_builder.readers.columns import NO_HEADER, is_header, role_of
from kg_builder.readers.tables import Table, record_item, table_items
from kg_builder.readers.text_limit import TextCount
from kg_builder.subjects import has_name_shape

# A paragraph, which starts with # if it is a heading, or a table.
Block = str | Table
NO_TEXT = "it holds no text; if its pages are pictures, run them through OCR first"


def heading(level: int, text: str) -> str:
    """A sentence in a heading's style is still a sentence."""
    text = text.strip()
    is_heading = level and text and len(text) <= 80 and "。" not in text.rstrip("。")
    return f"{'#' * min(level, 6)} {' '.join(text.split())}" if is_heading else text


def document_items(blocks: Iterable[Block], columns: Columns) -> list[Item]:
    lines: list[str] = []
    rows: list[Item] = []
    unread: list[Item] = []
    count = TextCount()
    # All are counted first, so that a refusal is quick.
    for block in [b if isinstance(b, str) else count.counted(b) for b in blocks]:
        if isinstance(block, str):
            lines += [block] if block.strip() else []
        elif entries := _table_entries(block, columns, lines[-1].strip("# ") if lines else ""):
            rows += entries
        elif _lacks_names(block, columns):
            unread.append(Dropped(" ".join(block[0])[:30], NO_HEADER))
        else:
            lines += _table_lines(block, columns)
    text = "\n".join(lines)
    if not (rows or text or unread):
        raise UnreadableFile(NO_TEXT)
    # What stands around a table of entries may be only its title.
    return [*([Prose(text)] if not (rows or unread) or "。" in text else []), *rows, *unread]


def _lacks_names(table: Table, columns: Columns) -> bool:
    """A table of entries whose column of names is not known. As prose, its rows would run together."""
    header = table[0] if len(table) > 1 else []
    sections = {role_of(cell, columns) for cell in header} & {"symptoms", "control"}
    return len(sections) == 2 and not _form_fields(table, columns)


def _table_entries(table: Table, columns: Columns, caption: str) -> list[Item]:
    """Nothing for a table of anything else, such as pesticides or a page's layout."""
    if fields := _form_fields(table, columns):
        items = [record_item(fields, columns)] if is_header(dict(fields), columns) else []
    else:
        items = table_items(table, columns, caption) or []
    names = (re.sub(r"\s|[(（].*", "", item.name) for item in items if isinstance(item, Row))
    has_symptoms = any(part == "symptoms" for row in items if isinstance(row, Row) for part, _ in row.cells)
    has_triples = any(isinstance(item, Triple) for item in items)
    return items if has_triples or has_symptoms or any(map(has_name_shape, names)) else []


def _form_fields(table: Table, columns: Columns) -> list[tuple[str, str]]:
    """The fields of a table in which each heading stands to the left of its text."""
    fields = [field for row in table for field in zip(row[::2], row[1::2], strict=False) if any(field)]
    labels = sum(bool(role_of(label, columns)) for label, _ in fields)
    is_form = 2 * labels > len(fields) and not any(is_header(field, columns) for field in fields)
    return fields if is_form else []


def _table_lines(table: Table, columns: Columns) -> Iterator[str]:
    if fields := _form_fields(table, columns):
        yield from (f"{label.strip()}：{text}" for label, text in fields if role_of(text, columns) != "text")
        return
    for row in table:
        cells = [cell.strip() for cell in row if cell.strip()]
        is_layout = any("\n" in cell or cell.startswith("#") for cell in cells)
        yield from cells if is_layout else filter(None, [" ".join(cells)])
