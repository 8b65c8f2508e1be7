"""Saved web pages: the article, without the site around it."""

import email
import re
from collections.abc import Iterator
from typing import Any

import lxml.html
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, read_bom

from kg.errors import UnreadableFile
from kg.text_files import decode
from kg_builder.items import Item
from kg_builder.readers import Columns
from kg_builder.readers.blocks import Block, document_items, heading
from kg_builder.readers.failures import parsing
from kg_builder.readers.tables import Table
from kg_builder.readers.web_content import is_site_line, link_share, main_content

_BLOCKS = frozenset(
    "address article blockquote body caption center dd details div dl dt fieldset figure form h1 h2 h3 h4 "
    "h5 h6 header hr li main ol p pre section summary table tbody td tfoot th thead tr ul".split()
)
# A line break in the source shows as a space, which Chinese does not have between words.
_SOURCE_BREAK = re.compile(r"(?<=[^\x00-\x7f])[ \t]*\n[ \t\n]*(?=[^\x00-\x7f])")
_MAX_COLUMNS = 100


def read_page(content: bytes, columns: Columns, content_type: str | None = None) -> list[Item]:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    text = _decoded(content, content_type)
    with parsing("a web page"):
        page = lxml.html.document_fromstring(text.encode(), parser)
    # The parser gives up quietly at its limits, with part of the page.
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise UnreadableFile("it is nested more than 255 levels deep, or has a text of more than 10 MB")
    title = " ".join((page.findtext(".//title") or "").split())
    blocks = [block for part in main_content(page) for block in _blocks(part)]
    if not blocks:
        raise UnreadableFile("it holds no article, only links, pictures or scripts")
    return document_items(_from_title(blocks, title), columns)


def read_page_archive(content: bytes, columns: Columns) -> list[Item]:
    """A page saved as a single file, which is a MIME message."""
    with parsing("a saved web page"):
        for part in email.message_from_bytes(content).walk():
            if part.get_content_type() == "text/html" and isinstance(
                page := part.get_payload(decode=True), bytes
            ):
                return read_page(page, columns, part["Content-Type"])
    raise UnreadableFile("it holds no web page")


def _decoded(content: bytes, content_type: str | None) -> str:
    if not (
        read_bom(content)[0] or html_body_declared_encoding(content) or "charset" in (content_type or "")
    ):
        return decode(content)
    encoding, text = html_to_unicode(content_type, content)
    if text.count("\ufffd") > 0.01 * len(re.findall(r"[^\x00-\x7f]", text)) + 1:
        raise UnreadableFile(f"it is not {encoding} text, as it declares; correct the charset in its <meta>")
    return text


def _blocks(element: Any) -> Iterator[Block]:
    if element.tag == "table" and _holds_data(element):
        yield from (" ".join(caption.text_content().split()) for caption in element.findall("caption"))
        yield _table(element)
        return
    level = int(element.tag[1]) if re.fullmatch("h[1-6]", element.tag) else 0
    if level:
        yield from filter(None, [heading(level, element.text_content())])
        return
    line: list[str] = []
    for piece in [*_pieces(element), None]:
        if isinstance(piece, str):
            line.append(piece)
            continue
        yield from _lines("".join(line), element.tag == "pre")
        line = []
        if piece is not None and piece.tag != "br":
            yield from _blocks(piece)


def _pieces(element: Any) -> Iterator[Any]:
    """Text, and the elements that break it into lines."""
    yield element.text or ""
    for child in element:
        yield from [child] if child.tag in _BLOCKS or child.tag == "br" else _pieces(child)
        yield child.tail or ""


def _lines(text: str, is_preformatted: bool) -> list[str]:
    lines = text.split("\n") if is_preformatted else [_SOURCE_BREAK.sub("", text)]
    return [line for line in (" ".join(line.split()) for line in lines) if line and not is_site_line(line)]


def _holds_data(table: Any) -> bool:
    """Older sites lay out the whole page in tables."""
    return next(table.iterdescendants("table", "h1", "h2"), None) is None and link_share(table) < 0.5


def _table(table: Any) -> Table:
    rows: Table = []
    # For each column, the last row that a cell above reaches.
    reach: dict[int, int] = {}
    for number, element in enumerate(table.iter("tr")):
        row: list[str] = []
        for cell in [*element.iterchildren("td", "th"), None]:
            while reach.get(len(row), -1) >= number:
                row.append(rows[-1][len(row)] if len(row) < len(rows[-1]) else "")
            if cell is None or len(row) >= _MAX_COLUMNS:
                break
            width = min(_span(cell, "colspan"), _MAX_COLUMNS)
            reach.update((len(row) + i, number + _span(cell, "rowspan") - 1) for i in range(width))
            row += ["\n".join(map(str, _blocks(cell))), *[""] * (width - 1)]
        rows.append(row)
    return rows


def _span(cell: Any, attribute: str) -> int:
    written = re.match(r"\s*([1-9][0-9]{0,4})", cell.get(attribute, ""))
    return int(written[1]) if written else 1


def _from_title(blocks: list[Block], title: str) -> list[Block]:
    """Starts at the headline, which <title> repeats with the site's name added."""
    parts = [part.strip() for part in re.split(r"[_|｜–—»-]", title[:300]) if part.strip()]
    starts = {}
    for index, block in enumerate(blocks):
        if not isinstance(block, str) or "。" in block.rstrip("。"):
            break
        starts[block.lstrip("# ")] = index
        if block.endswith("。"):
            break
    headline = next(
        (part for part in parts if re.search("[病虫]", part) and not part.endswith(("网", "站"))), ""
    )
    # Only spaces may part the headline from the site's name.
    for candidate in (title, headline, *parts[:1], title.rpartition(" ")[0] or title):
        if candidate in starts:
            return blocks[starts[candidate] :]
    has_headline = isinstance(blocks[0], str) and blocks[0].startswith("# ")
    # A title such as 培训 >> 实用技术 says only where on the site the page is.
    is_path = ">" in title and not headline
    return blocks if has_headline or is_path or not parts else [headline or parts[0], *blocks]
