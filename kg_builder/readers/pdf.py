"""PDF files with a text layer: each page's lines and tables, in reading order."""

import io
import logging
import re
from collections.abc import Iterator
from typing import Any

import pdfplumber

from kg.errors import UnreadableFile
from kg_builder.items import Dropped, Item
from kg_builder.readers import Columns
from kg_builder.readers.blocks import NO_TEXT, document_items
from kg_builder.readers.failures import parsing
from kg_builder.readers.pdf_columns import UnruledTables
from kg_builder.readers.pdf_layout import Line, Page, page_blocks
from kg_builder.readers.pdf_limits import limited
from kg_builder.readers.pdf_lines import Character, cell_text
from kg_builder.readers.tables import Table

MAX_PAGES = 2000
# Fewer characters than this beside a picture are a caption, or a scanner's watermark.
_LEAST_TEXT = 20
# More lines than this are a drawing, in which looking for a table takes minutes.
_MOST_RULES = 1500
_SCAN = "it is a scan with no text layer; run it through OCR first"
_POOR_SCAN = "it is a scan whose text layer is garbled; run it through a better OCR for Chinese"
_GARBLED = "its fonts do not say which characters they show; run it through OCR first"

# pdfminer warns about each oddity of a font, none of which a user can mend.
logging.getLogger("pdfminer").setLevel(logging.ERROR)


def read_pdf(content: bytes, columns: Columns) -> list[Item]:
    pages: list[Page] = []
    unread: list[Dropped] = []
    characters = unknown = 0
    unruled = UnruledTables(columns)
    with parsing("a PDF"), limited() as allowance, pdfplumber.open(io.BytesIO(content)) as pdf:
        if len(pdf.pages) > MAX_PAGES:
            raise UnreadableFile(f"it has more than {MAX_PAGES:,} pages; split it")
        for page in pdf.pages:
            allowance.turn_page()
            if fault := _fault(page):
                unread.append(Dropped(f"page {page.page_number}", fault))
            else:
                characters += len(page.chars)
                unknown += sum(map(_is_unknown, page.chars))
                pages.append(list(_parts(page, unruled)))
            page.close()
    if not characters:
        raise UnreadableFile(unread[0].reason if unread else NO_TEXT)
    if unknown > 0.2 * characters:
        raise UnreadableFile(_GARBLED)
    return [*document_items(page_blocks(pages), columns), *unread]


def _fault(page: Any) -> str:
    """Why a page cannot be used, or ''."""
    text = "".join(character["text"] for character in page.chars)
    if page.images:
        return _SCAN if len(text) < _LEAST_TEXT else _POOR_SCAN if _is_misread(text) else ""
    return "" if text else NO_TEXT


def _is_unknown(character: Character) -> bool:
    return bool(re.match(r"\Z|\(cid:|[\ue000-\uf8ff\ufffd]", character["text"]))


def _is_misread(text: str) -> bool:
    """Where OCR fails on Chinese, it gives words of Latin capitals. Doses read by it cannot be trusted."""
    capitals = re.findall(r"[A-Z]{3,}", text)
    return len(set(capitals)) > 10 and len("".join(capitals)) > 0.15 * len(re.findall("[一-鿿]", text))


def _parts(page: Any, unruled: UnruledTables) -> Iterator[Line | Table]:
    """In the order in which they are drawn, which is how a page in columns is read."""
    tables = page.find_tables() if len(page.edges) <= _MOST_RULES else []
    tables = [table for table in tables if len(table.columns) > 1]
    inside: list[list[Character]] = [[] for _ in tables]
    runs: list[list[Character] | int] = [[]]
    for character in _legible(page.chars):
        index = next((i for i, table in enumerate(tables) if _is_within(character, table.bbox)), None)
        if index is not None:
            runs += [] if inside[index] else [index]
            inside[index].append(character)
        elif isinstance(runs[-1], list):
            runs[-1].append(character)
        else:
            runs.append([character])
    for run in runs:
        if isinstance(run, list):
            yield from unruled.parts(run, page.height)
        else:
            yield _table(tables[run], inside[run])


def _legible(characters: list[Character]) -> Iterator[Character]:
    """Without slanted watermarks, Wingdings bullets, and the second printing that fakes bold."""
    seen = set()
    for character in characters:
        # Fine enough to tell the two l's of Bacillus apart.
        step = character["size"] / 12 or 1
        text, x, y = character["text"], round(character["x0"] / step), round(character["top"] / step)
        across, up = character["matrix"][:2]
        is_repeat = any((text, x + i, y + j) in seen for i in (-1, 0, 1) for j in (-1, 0, 1))
        if abs(up) <= 0.1 * abs(across) and not is_repeat and not "\uf020" <= text <= "\uf0ff":
            seen.add((text, x, y))
            # A gap in a dose must show.
            yield character | {"text": "□"} if _is_unknown(character) else character


def _is_within(character: Character, box: tuple[float, float, float, float]) -> bool:
    x, y = (character["x0"] + character["x1"]) / 2, (character["top"] + character["bottom"]) / 2
    return bool(box[0] <= x < box[2] and box[1] <= y < box[3])


def _table(table: Any, characters: list[Character]) -> Table:
    rows: Table = []
    boxes: dict[int, Any] = {}
    for row in table.rows:
        boxes |= {column: box for column, box in enumerate(row.cells) if box}
        # A cell merged downwards belongs to each of its rows.
        reaching = [
            box if (box := boxes.get(i)) and box[3] > row.bbox[1] else None for i in range(len(row.cells))
        ]
        rows.append(
            [cell_text([c for c in characters if _is_within(c, box)]) if box else "" for box in reaching]
        )
    return rows
