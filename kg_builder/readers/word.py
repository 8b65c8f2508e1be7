"""Word documents: paragraphs, headings by their style, and tables."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

from kg_builder.items import Item
from kg_builder.readers import Columns
from kg_builder.readers.archives import open_archive, unpacked
from kg_builder.readers.blocks import Block, document_items, heading
from kg_builder.readers.failures import parsing
from kg_builder.readers.tables import Table
from kg_builder.readers.text_limit import TextCount

_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT_BOX = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:txbxContent"))
_VALUE = qn("w:val")
# Deleted text, the reading over a character, and the copy of a drawing kept for old versions of Word.
_UNSEEN = ("del", "moveFrom", "rt", "Fallback")
_SKIPPED_STYLE = re.compile(r"toc \d|caption|目录 ?\d|题注", re.IGNORECASE)
_HEADING_STYLE = re.compile(r"(?:heading|标题) ?([1-9])|title|标题", re.IGNORECASE)
_BODY_LEVEL = 9
_MAX_SPAN = 63


def read_word(content: bytes, columns: Columns) -> list[Item]:
    with parsing("a Word document"):
        archive = open_archive(content)
        for member in archive.infolist():
            # Fails on a member larger than it says, which python-docx would inflate whole.
            unpacked(archive, member)
        document = docx.Document(io.BytesIO(content))
        styles = {style.styleId: style for style in document.styles.element.style_lst}
        blocks = list(_blocks(document.element.body, styles, TextCount()))
    return document_items(blocks, columns)


def _inside(element: Any, *tags: str) -> Iterator[Any]:
    """The nearest of `tags`, through wrappers such as content controls, links and tracked insertions."""
    for child in element.iterchildren("{*}*"):
        if child.tag in tags:
            yield child
        elif child.tag.rpartition("}")[2] not in _UNSEEN:
            yield from _inside(child, *tags)


def _blocks(parent: Any, styles: dict[str, Any], count: TextCount) -> Iterator[Block]:
    for element in _inside(parent, _PARAGRAPH, _TABLE):
        if element.tag == _TABLE:
            yield _table(element, styles, count)
            continue
        runs = list(_inside(element, qn("w:r")))
        if (level := _level(element, styles)) is not None:
            yield heading(level, "".join(run.text for run in runs if not _is_hidden(run)))
        for box in _inside(element, _TEXT_BOX):
            yield from _blocks(box, styles, count)


def _is_hidden(run: Any) -> bool:
    return run.rPr is not None and any(m is not None and m.val for m in (run.rPr.vanish, run.rPr.strike))


def _level(paragraph: Any, styles: dict[str, Any]) -> int | None:
    """0 for body text, and None for contents and captions. A style inherits its base's level."""
    holder, style_id = paragraph, paragraph.style
    for _ in range(_BODY_LEVEL):
        outline = holder.find(f"{qn('w:pPr')}/{qn('w:outlineLvl')}")
        if outline is not None:
            return (int(outline.get(_VALUE)) + 1) % (_BODY_LEVEL + 1)
        if (holder := styles.get(style_id)) is None:
            break
        if _SKIPPED_STYLE.fullmatch(holder.name_val or ""):
            return None
        if named := _HEADING_STYLE.fullmatch(holder.name_val or ""):
            return int(named[1] or 1)
        style_id = holder.basedOn_val
    return 0


def _table(table: Any, styles: dict[str, Any], count: TextCount) -> Table:
    rows: Table = []
    for element in _inside(table, _ROW):
        row = [""] * min(element.grid_before, _MAX_SPAN)
        for cell in _inside(element, _CELL):
            is_merged = cell.vMerge == "continue" and rows and len(row) < len(rows[-1])
            row.append(rows[-1][len(row)] if is_merged else _cell_text(cell, styles, count))
            row += [""] * (min(cell.grid_span, _MAX_SPAN) - 1)
        rows.append(row)
    # A table within a cell is joined into one text, so it must be counted now.
    return count.counted(rows)


def _cell_text(cell: Any, styles: dict[str, Any], count: TextCount) -> str:
    return "\n".join(
        block.lstrip("# ") if isinstance(block, str) else "\n".join(map(" ".join, block))
        for block in _blocks(cell, styles, count)
    ).strip()
